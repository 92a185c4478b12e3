"""The section reader's examples: whole documents, pages and paragraphs, as the extractor leaves them."""

from collections.abc import Iterator
from pathlib import Path

from language.extracting.prefixes import without_repeated_topics
from training import public
from training.examples import Example, Row, dice, extracted, some, sources, spans_of


def labelled() -> Iterator[Example]:
    for row in sources():
        group = row["documents"][0]
        for item in row["questions"]:
            question, answers = item["question"], list(zip(row["documents"], item["answers"], strict=True))
            silent = some([pair for pair in answers if not pair[1]], 1, dice(question, group))
            for text, value in [*(pair for pair in answers if pair[1]), *silent]:
                yield from _example(question, text, value, group, "source")


def mined(folder: Path) -> Iterator[Example]:
    for search in public.searches(folder):
        for page in search["documents"]:  # A false page answers too, with its own value.
            value = None if page["type"] == "noise" else page["answer"]
            yield from _example(search["question"], page["text"], value, search["question"], "page")
    for article in public.articles(folder):
        yield from _paragraphs(article)


def _paragraphs(article: Row) -> Iterator[Example]:
    paragraphs = [f"# {article['title']}\n\n{text}" for text in article["paragraphs"]]
    questions = [row["question"] for row in article["questions"]]
    for row, likeness in zip(article["questions"], public.embed(questions) @ public.embed(paragraphs).T, strict=True):
        question, value = row["question"], row["answers"][0]
        nearest = [paragraphs[at] for at in (-likeness).argsort()]
        for text in [text for text in nearest if spans_of(text, value)][:1]:
            yield from _example(question, text, value, question, "paragraph")
        for text in some([text for text in nearest if not spans_of(text, value)], 1, dice(question)):
            yield from _example(question, text, None, question, "paragraph")


def _example(question: str, document: str, value: str | None, group: str, kind: str) -> Iterator[Example]:
    """Nothing, if the answer was lost in extracting."""
    text = " ".join(without_repeated_topics(extracted(document)))
    if value is None and text:
        yield Example(question, text, "miss", group, f"{kind}-miss")
    elif spans := spans_of(text, value or ""):
        yield Example(question, text, "answers", group, kind, spans)
