"""Whatever the shape of a text, each word lands in a block or in the receipt, at a cost in step with its length."""

import time
from contextlib import suppress
from email.message import EmailMessage

import pytest

from language.errors import RefusalError
from language.reading import files
from language.reading.files import read_file
from language.reading.inline import words_of
from tests.language.reading.exports import as_json, chatgpt, claude, open_webui, slack
from tests.language.reading.test_nothing_lost import WORD, Author

# Each @ becomes words that are written nowhere else.
LINES = [
    *["", "", "", "@", "@.", "@:", "@,", "Thanks!", "-- ", "---", "===", "```", "~~~", "%%", "<!-- @", "-->", "%%@%%"],
    *["# @", "### @ ##", "**@**", "@ *@* `@`", "[[@|@]] ^@", "- @", "  - @", "1. @", "- [x] @", "• @", "    @", "\t@"],
    *["  " * 12 + "- @", "- " * 30 + "@", "> @", "> > @", "> [!note] @", "> - @", "[@]: @", "@: @", "<div>@</div>"],
    *["| @ | @ |", "| @ |", "|---|---|", "@ | @ | @", "@\t@\t@", "@   @   @", "```@ @", "- # @", "- ```@ @", "== @ =="],
    *["On Monday @ wrote:", "On 3 March 2025 at 10:00, @ <a@example.org> wrote:", "-----Original Message-----"],
    *["From: @ <a@example.org>", "Sent: 3 March 2025", "Subject: @", "user: @", "assistant: @", "Ada: @", "4 May 2025"],
    *[
        "[09:14] Ada: @",
        "14/06/2025, 18:02 - Sam: @",
        "14/06/2025, 18:02 - @",
        "09:14 From Ada to @: @",
        "Ada  9:14 AM",
    ],
]


def typed(author, most=14):
    lines = (author.random.choice(LINES) for _ in range(author.random.randint(1, most)))
    pieces = "\n".join(["@", *lines]).replace("a@e", "a\0e").split("@")
    return (pieces[0] + "".join(author.words() + piece for piece in pieces[1:])).replace("\0", "@")


def as_md(author):
    value = author.random.choice(["{}", "[{}]", '"{}"', "\n  - {}", "|\n  {}", "\n  a: {}", "x # {}"])
    matter = f"---\nowner: {value.format(author.words())}\n---\n" if author.rarely() else ""
    return (matter + typed(author)).encode()


def as_eml(author):
    message = EmailMessage()
    message["From"], message["Subject"] = f"{author.words()} <a@example.org>", author.words()
    message.set_content(typed(author))
    if author.rarely():
        message.add_alternative(f"<p>{author.words(9)}<blockquote>{author.words()}", subtype="html")
    return bytes(message)


def as_mbox(author):
    return b"".join(b"From - Tue Mar  4 09:00:00 2025\n" + as_eml(author) + b"\n" for _ in range(2))


def as_json_export(author):
    write = author.random.choice([chatgpt, claude, open_webui])
    return as_json([write(author.words(), *((role, typed(author, 6)) for role in ("user", "assistant")))])


def as_slack(author):
    return as_json([slack(minute, "U1", typed(author, 4).replace("<", "&lt;")) for minute in range(3)])


def as_vtt(author):
    lines = ["{}", "{}.", "- {}", "[{}]", "<v Ada>{}", "ADA: {}", "<i>{}</i>", "{}\n{}", "{}\n\n{}", "{}\n\nNOTE {}"]
    texts = (author.random.choice(lines).replace("{}", "@").split("@") for _ in range(6))
    cues = (each[0] + "".join(author.words() + piece for piece in each[1:]) for each in texts)
    return "".join(["WEBVTT", *(f"\n\n00:01.000 --> 00:02.000\n{cue}" for cue in cues)]).encode()


@pytest.mark.parametrize(
    ("write", "suffix", "count"),
    [
        (as_md, "md", 1000),
        (as_eml, "eml", 60),
        (as_mbox, "mbox", 15),
        (as_json_export, "json", 100),
        (as_slack, "json", 60),
        (as_vtt, "vtt", 60),
    ],
)
def test_each_word_lands_in_a_block_or_in_the_receipt(write, suffix, count):
    for seed in range(count):
        contents = read_file(f"a.{suffix}", data := write(author := Author(seed)))
        kept = list(contents.unread)
        for part in contents.parts:
            edges = [edge for block in part.blocks for edge in (block.start, block.end)]
            assert edges == sorted(edges), data
            kept += [part.text[block.start : block.end] for block in part.blocks]
        assert not author.written - set(WORD.findall(" ".join(kept))), data


CUE = "00:01.000 --> 00:02.000\n"
MAIL = "From: a@example.org\n"
SHAPES = {
    "one line.md": lambda n: "word " * n,
    "one word.md": lambda n: "a" * 5 * n,
    "spaces.md": lambda n: "a" + " " * 5 * n + "b",
    "brackets.md": lambda n: "[[*a_`<" * n,
    "short lines.md": lambda n: "a b\n" * (n // 4),
    "wrapped.md": lambda n: ("Word " + "word " * 13 + "\n") * (n // 8),
    "deep list.md": lambda n: "- " * n + "a",
    "deep quotation.md": lambda n: "> " * n + "a",
    "wide table.md": lambda n: ("|" + "a|" * (n // 20) + "\n") * 5,
    "fences.md": lambda n: "```a\n" * (n // 4),
    "comments.md": lambda n: "%% a\nb %% c\n<!--\n" * (n // 8),
    "headers.md": lambda n: "From: a\nTo: b\n" * (n // 40),
    "attributions.md": lambda n: "On 3 March 2025 at 10:00, A <a@example.org> wrote:\n> a\n" * (n // 40),
    "dialogue.txt": lambda n: "user: a\nassistant: b\n" * (n // 8),
    "chat.txt": lambda n: "14/06/2025, 18:02 - Sam: a\n" * (n // 20),
    "long message.txt": lambda n: "[09:14] Ada: a\n" + "b\n\n" * (n // 8),
    "diary.md": lambda n: "4 May 2025\n\nWord.\n\n" * (n // 20),
    "cues.vtt": lambda n: f"{CUE}a\n\n" * (n // 4),
    "one cue.vtt": lambda n: CUE + "<v a>[b <i " * n,
    "recipients.eml": lambda n: f"{MAIL}To: " + 'a, "b ' * n + "\n\na",
    "flowed.eml": lambda n: f"{MAIL}Content-Type: text/plain; format=flowed\n\n" + "a \n" * n,
    "emails.mbox": lambda n: f"From a\n{MAIL}\na\n\n" * (n // 100),
    "turns.json": lambda n: as_json([chatgpt("a", *[("user", "a")] * (n // 10))]).decode(),
    "marks.json": lambda n: as_json([slack(0, "U1", ":a:*b <c ``" * n)]).decode(),
    "emoji.json": lambda n: as_json([slack(0, "U1", ":a:" * n + "b")]).decode(),
}


def cost_of(name, size):
    data, began = SHAPES[name](size).encode(), time.process_time()
    with suppress(RefusalError):
        read_file(name, data)
    return time.process_time() - began


@pytest.mark.parametrize("name", SHAPES)
def test_eight_times_the_text_costs_about_eight_times_as_much(name, monkeypatch):
    monkeypatch.setattr(files, "read_apart", lambda read: read())
    assert cost_of(name, 16_000) < 24 * cost_of(name, 2_000) + 0.1


@pytest.mark.parametrize(
    ("span", "words"),
    [
        ("[[Ada Roy]] buys from [[Suppliers/Brack|Brack Farm]] ![[map.png]] ^farm", "Ada Roy buys from Brack Farm"),
        ("It is ~~£5~~ ==£6==[^1] %%for now%%<!-- ask -->", "It is £6"),
        ("Run `a[[0]] *b*` as <your name><br>on 10<sup>6</sup>&nbsp;rows", "Run a[[0]] *b* as <your name> on 10⁶ rows"),
        (r"2*3*4 is in \\store\sums, and a == b == c", r"2*3*4 is in \\store\sums, and a == b == c"),
    ],
)
def test_a_spans_words_have_no_markup(span, words):
    assert words_of(span) == words
