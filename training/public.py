"""The public prose that training may use: XQuAD articles and RAMDocs pages. Neither is kept in this repository."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from language.engine.encoders import DefaultEmbedder
from language.engine.placed import vectors_of
from language.engine.protocols import Statement, Vectors
from training.examples import Row, read_rows

TRAINING_ARTICLES = 12
"""The later articles are held out for scoring."""

TRAINING_SEARCHES, TRAINING_SNIPPETS = 300, 500
"""The later searches are held out for choosing thresholds."""

SENTENCE_BREAK = re.compile(r"(?<=[^A-Z][.!?])(?<!\b(?:Mr|Dr|St|No|Jr|vs)\.)\s+(?=[A-Z\"])")


def articles(folder: Path) -> list[Row]:
    return read_rows(folder / "prose.jsonl")[:TRAINING_ARTICLES]


def searches(folder: Path) -> list[Row]:
    """Questions, each with pages that are marked correct, misinfo or noise."""
    return read_rows(folder / "passages.jsonl")[:TRAINING_SEARCHES]


def sentences(text: str, most_words: int) -> list[str]:
    return [part for part in SENTENCE_BREAK.split(text.strip()) if 4 <= len(part.split()) <= most_words]


def snippets(folder: Path) -> list[Row]:
    """Questions, each with what a web search found. Some of the results disagree."""
    return read_rows(folder / "snippets-train.jsonl")[:TRAINING_SNIPPETS]


def placed(statements: Sequence[Statement]) -> Vectors:
    return vectors_of(embedder(), statements)


def embed(texts: Sequence[str]) -> Vectors:
    return embedder().embed(texts)


embedder = cache(DefaultEmbedder)
