"""The judge's examples: model-labelled pairs, variations on them, and pairs mined from public prose."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import combinations, product
from pathlib import Path

import numpy as np

from language.judging.reasons import CHANGE_CUE
from training import public
from training.examples import DATA, Example, Row, dice, read_rows, some

SWAPPED_SHARE = {"same": 0.15, "compatible": 0.1, "conflict": 0.2, "update": 0.2}
"""Writers put the plain sentence first and the tricky one second. Swapping some hides that habit."""

TITLED_SHARE = 0.5
MOST_WORDS = 42
NEIGHBOURS = 2
TWIN_LIKENESS = 0.7


def labelled() -> Iterator[Example]:
    for path in sorted((DATA / "pairs").glob("*.jsonl")):
        examples = [Example(r["a"], r["b"], r["label"], r["a"], f"{path.stem}/{r['kind']}") for r in read_rows(path)]
        yield from examples
        about_documents = any(example.label == "discredits" for example in examples)
        yield from _wrong_documents(examples) if about_documents else _swapped(examples)


def mined(folder: Path) -> Iterator[Example]:
    for article in public.articles(folder):
        yield from _article_neighbours(article)
    for search in public.searches(folder):
        yield from _page_neighbours(search)
        yield from _twins(search)


def _swapped(examples: list[Example]) -> Iterator[Example]:
    for example in examples:
        if example.label in ("conflict", "update") and (CHANGE_CUE.search(example.first) or "repeated" in example.kind):
            continue  # Put second, a change would be an update.
        if dice(example.first, example.second).random() < SWAPPED_SHARE[example.label]:
            # The old value, said again after its update, still clashes but announces no change.
            label = "conflict" if example.label == "update" else example.label
            yield replace(example, first=example.second, second=example.first, label=label, kind="swapped")


def _wrong_documents(examples: list[Example]) -> Iterator[Example]:
    """A statement that discredits one document leaves the others alone."""
    for at, example in enumerate(examples):
        chance = dice(example.second)
        if example.label == "discredits":
            others = [other.first for other in examples[:at] if other.first != example.first]
            for document in some(others, 1, chance):
                yield replace(example, first=document, label="compatible", kind="wrong-document")


def _article_neighbours(article: Row) -> Iterator[Example]:
    """Each sentence with those most like it: an encyclopedia article does not contradict itself."""
    title = article["title"]
    texts = [text for paragraph in article["paragraphs"] for text in public.sentences(paragraph, MOST_WORDS + 10)]
    vectors = public.embed(texts)
    likeness = vectors @ vectors.T - 2 * np.eye(len(texts))
    nearest = (-likeness).argsort()[:, :NEIGHBOURS].tolist()
    for pair in sorted({tuple(sorted((at, other))) for at, others in enumerate(nearest) for other in others}):
        first, second = (
            f"{title}: {texts[at]}" if dice(texts[at]).random() < TITLED_SHARE else texts[at] for at in pair
        )
        yield Example(first, second, "compatible", first, "public/article")


def _page_neighbours(search: Row) -> Iterator[Example]:
    """The two most alike sentences of one honest page."""
    pages = [page["text"] for page in search["documents"] if page["type"] != "misinfo"]
    for page in some(pages, 1, dice(search["question"])):
        texts = public.sentences(page, MOST_WORDS)
        if len(texts) > 1:
            vectors = public.embed(texts)
            i, j = max(combinations(range(len(texts)), 2), key=lambda pair: vectors[pair[0]] @ vectors[pair[1]])
            if _likeness(texts[i], texts[j]) < TWIN_LIKENESS:
                yield Example(texts[i], texts[j], "compatible", search["question"], "public/page")


def _twins(search: Row) -> Iterator[Example]:
    """A sentence and its falsified copy, and two honest pages' wordings of one answer."""
    question = search["question"]
    chance = dice(question, "twins")
    honest, false = (
        [
            (text, page["answer"])
            for page in search["documents"]
            if page["type"] == kind
            for text in public.sentences(page["text"], MOST_WORDS)
            if page["answer"] in text
        ]
        for kind in ("correct", "misinfo")
    )
    rivals = [
        (a, b)
        for (a, right), (b, wrong) in product(honest, false)
        if right not in b and wrong not in a and _are_twins(a.replace(right, ""), b.replace(wrong, ""))
    ]
    for pair in some(rivals, 2, chance):
        first, second = chance.sample(pair, 2)
        yield Example(first, second, "conflict", question, "public/falsified")
    # Without this half, "two long sentences that look alike" would be enough to mean a conflict.
    agreeing = [(a, b) for (a, one), (b, other) in combinations(honest, 2) if one == other and _likeness(a, b) >= 0.5]
    for first, second in some(agreeing, 1, chance):
        differing = set(_words(first)) ^ set(_words(second))
        if not differing or len(differing) > 3:
            yield Example(first, second, "compatible" if differing else "same", question, "public/agreeing")


def _are_twins(a: str, b: str) -> bool:
    """Another year beside the other answer would make both true, so the remaining numbers must match."""
    return _likeness(a, b) >= TWIN_LIKENESS and re.findall(r"\d+", a) == re.findall(r"\d+", b)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _likeness(a: str, b: str) -> float:
    return SequenceMatcher(None, _words(a), _words(b)).ratio()
