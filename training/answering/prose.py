"""Questions on articles, pages and search results, read as the server reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations
from pathlib import Path

from language.engine.protocols import Statement
from language.errors import RefusalError
from language.statements import read_statements
from language.words import terms
from training import public
from training.answering.labelling import example
from training.examples import Example, Row, dice, some, sources, spans_of

MOST_WORDS = 60
NEAREST = 3

Page = tuple[str, str | None]
"""A text, and the answer that it gives."""


def examples(folder: Path) -> Iterator[Example]:
    for article in public.articles(folder):
        yield from _article(article)
    for row in sources():
        for item in row["questions"]:
            pages = list(zip(row["documents"], item["answers"], strict=True))
            yield from _pages(item["question"], pages, row["documents"][0], "source")
    for row in public.searches(folder):  # A false page answers too, with its own value.
        pages = [(page["text"], None if page["type"] == "noise" else page["answer"]) for page in row["documents"]]
        yield from _pages(row["question"], pages, row["question"], "page")
    for row in public.snippets(folder):
        values = [*row["answers"], *row["wrong_answers"]]
        given = ((text, [value for value in values if spans_of(text, value)]) for text in row["documents"])
        # A result that words the answer in another way has no label.
        pages = [(text, found[0]) for text, found in given if len(found) == 1]
        yield from _pages(row["question"], pages, row["question"], "snippet", row["answers"])


@cache
def _statements(source: str, text: str) -> list[Statement]:
    try:
        read = read_statements(f"{source}.md", text.encode())
    except RefusalError:  # A few public pages are garbled.
        return []
    return [each for _, claims in read for each in claims if len(each.text.split()) <= MOST_WORDS]


def _nearest(question: str, statements: Sequence[Statement]) -> list[Statement]:
    asked = set(terms(question))

    def shared(each: Statement) -> int:
        return len(asked & set(terms(each.text))) + len(asked & set(terms(each.surroundings.around(each.text))))

    return sorted(statements, key=shared, reverse=True)


def _article(article: Row) -> Iterator[Example]:
    title = article["title"]
    paragraphs = (_statements(f"{title} {at}", f"# {title}\n\n{text}") for at, text in enumerate(article["paragraphs"]))
    statements = [each for paragraph in paragraphs for each in paragraph]
    for row in article["questions"]:
        question, value = row["question"], row["answers"][0]
        nearest = _nearest(question, statements)
        # The file gives no position for an answer: take the nearest sentence that has its words.
        for each in [each for each in nearest[: 2 * NEAREST] if spans_of(each.text, value)][:1]:
            yield example(question, each, value, question, "article")
        others = [each for each in nearest if value.casefold() not in each.text.casefold()]
        for each in others[:1]:
            yield example(question, each, None, question, "article-miss")


def _pages(question: str, pages: Sequence[Page], group: str, kind: str, alike: Sequence[str] = ()) -> Iterator[Example]:
    """`alike` are wordings of one answer."""
    chance, values = dice(question, group), [value.casefold() for _, value in pages if value]
    read = [(_nearest(question, _statements(f"page {at}", text)), value) for at, (text, value) in enumerate(pages)]
    holding = (([each for each in found if spans_of(each.text, value)], value) for found, value in read if value)
    hits = [(found[0], value) for found, value in holding if found and value]
    for statement, value in some(hits, 1, chance):
        yield example(question, statement, value, group, kind)
    silent = [each for found, value in read if not value for each in found]
    for each in _nearest(question, [each for each in silent if not any(v in each.text.casefold() for v in values)])[:1]:
        yield example(question, each, None, group, f"{kind}-miss")

    def agree(one: str, other: str) -> bool:
        a, b = set(terms(one)), set(terms(other))
        return a <= b or b <= a or {one, other} <= set(alike)

    pairs = list(permutations(hits, 2))
    for (earlier, _), (later, _) in some([pair for pair in pairs if agree(pair[0][1], pair[1][1])], 1, chance):
        yield example(question, later, None, group, "agrees", earlier)
    for (earlier, _), (later, value) in some([pair for pair in pairs if not agree(pair[0][1], pair[1][1])], 1, chance):
        yield replace(example(question, later, value, group, "differs", earlier), label="disputes", also=())
