import pytest

from language.blocks import Kind
from language.reading.files import read_file
from tests.language.reading.blocks import blocks, cells, headings_over, texts


def read(markup):
    return read_file("a.html", markup.encode())


def test_a_page_keeps_its_content_and_drops_its_machinery():
    contents = read("""<title>Site</title><style>p {}</style><script>go()</script><!-- note -->
        <h1>Atlas</h1><p>Ada <b>le</b>ads&nbsp;
        it.<ol><li>One<ul><li>Deep</ul><li>Two</ol><footer>Updated in May</footer>""")
    assert contents.parts[0].text == "# Site\n\n# Atlas\n\nAda leads it.\n\n1. One\n  - Deep\n2. Two\n\nUpdated in May"
    assert headings_over(contents, "Deep") == ("Site", "Atlas")


def test_menus_and_what_is_hidden_or_struck_are_named_and_not_believed():
    contents = read("""<nav>Home</nav><p>It costs <s>$4</s> $5.<span style="display: none">Or $6.</span>
        <table><tr><th>Item<th>Price<tr hidden><td>Tea<td>$1<tr><td>Mate<td>$2
        <tr style="text-decoration: line-through"><td>Chai<td>$3</table>""")
    assert (texts(contents, Kind.PARAGRAPH), cells(contents)) == (["It costs $5."], [("Mate", "Price", "$2")])
    assert contents.unread == [
        'The text of menus and buttons was left out: "Home".',
        'Struck-out text was left out: "$4", "Chai, $3".',
        'Hidden text was left out: "Or $6.", "Tea, $1".',
    ]


def test_a_caption_stands_over_its_table_alone():
    contents = read("""<h2>Staff</h2><table><caption>Spring</caption>
        <tr><th>Name<th>Site<tr><td>Sam<td rowspan=2>Leeds<tr><td>Jo</table><p>Ask Ada.""")
    assert cells(contents) == [("Sam", "Site", "Leeds"), ("Jo", "Site", "Leeds")]
    assert (headings_over(contents, "Jo"), headings_over(contents, "Ask Ada.")) == (("Staff", "Spring"), ("Staff",))


@pytest.mark.parametrize(
    "markup", ["<table><tr><th>Lead<td>Ada<tr><th>Site<td>Leeds</table>", "<dl><dt>Lead:<dd>Ada<dt>Site<dd>Leeds</dl>"]
)
def test_labels_name_their_values(markup):
    assert cells(read(markup)) == [("Lead", "", "Ada"), ("Site", "", "Leeds")]


def test_a_folded_answer_stands_under_its_question():
    contents = read("<details><summary>Can I park?</summary>Yes, for free.</details><p>Call us.")
    assert (headings_over(contents, "Yes, for free."), headings_over(contents, "Call us.")) == (("Can I park?",), ())


def test_a_block_quote_is_kept_as_quoted():
    contents = read("<p>She said:<blockquote><p>Rent is due.<ul><li>In cash</ul></blockquote><p>We paid.")
    assert [(text, block.is_quoted) for block, text in blocks(contents)] == [
        ("She said:", False),
        ("Rent is due.", True),
        ("In cash", True),
        ("We paid.", False),
    ]


@pytest.mark.parametrize("opening", ["<ul><li>", "<blockquote>", "<div>"])
def test_nothing_is_lost_however_deep_it_is_nested(opening):
    words = [f"Level {depth}" for depth in range(1_200)]
    assert texts(read("".join(opening + each for each in words))) == words


def test_a_superscript_stays_apart_from_its_number():
    assert texts(read("<p>10<sup>6</sup> litres<sup><a href=#n>1</a></sup>")) == ["10⁶ litres"]


def test_a_layout_table_is_read_as_prose():
    assert texts(read("<table><tr><td><p>Ada leads.<tr><td><p>Sam helps.</table>")) == ["Ada leads.", "Sam helps."]
