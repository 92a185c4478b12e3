"""The local reader: whether a text answers a question or leads towards the answer, and with which words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from memory.engine.lazy import adapted_model
from memory.engine.protocols import Reading

if TYPE_CHECKING:
    from memory.engine.adapters import AdaptedModel, Prediction

# The span model knows real prose, and the verifier, on the judge's base, is far better at near misses.
VERIFIER_SHARE = 0.75
MAX_SPAN_TOKENS = 24
LOOSE_ENDS = " \t\n,;:"
BRACKETS = (("(", ")"), ("[", "]"), ("“", "”"))


class LocalReader:
    def warm(self) -> None:
        adapted_model("verifier")
        self._model()

    def read(self, question: str, texts: Sequence[str]) -> list[Reading]:
        """Each text is one fact, or a chain of facts joined by spaces in hop order."""
        if not texts:
            return []
        model = self._model()
        spans = model.predict([(question, text) for text in texts])
        verdicts = adapted_model("verifier").predict([(text, question) for text in texts])
        readings = []
        for text, prediction, verdict in zip(texts, spans, verdicts, strict=True):
            blend = VERIFIER_SHARE * np.array(verdict.chances) + (1 - VERIFIER_SHARE) * np.array(prediction.chances)
            chance = dict(zip(model.classes, blend.tolist(), strict=True))
            form = max(("answers", "yes", "no"), key=chance.__getitem__)
            answers = chance["answers"] + chance["yes"] + chance["no"]
            value = _best_span(text, prediction) if form == "answers" or chance["leads"] > answers else form
            blank = not text.strip() or not question.strip()
            readings.append(Reading(0.0, 0.0, "") if blank else Reading(min(answers, 1.0), chance["leads"], value))
        return readings

    def _model(self) -> "AdaptedModel":
        return adapted_model("reader", with_spans=True)


def _best_span(text: str, prediction: "Prediction") -> str:
    starts, ends = prediction.token_scores
    scores = np.add.outer(starts, ends)
    allowed = np.tril(np.triu(np.ones(scores.shape, dtype=bool)), MAX_SPAN_TOKENS - 1)
    first, last = divmod(int(np.where(allowed, scores, -np.inf).argmax()), len(ends))
    start, end = prediction.tokens.offsets[first][0], prediction.tokens.offsets[last][1]
    # A token may be a piece of a word. Scripts that are written without spaces have no such edge to reach for.
    while start > 0 and _is_one_word(text[start - 1 : start + 1]):
        start -= 1
    while 0 < end < len(text) and _is_one_word(text[end - 1 : end + 1]):
        end += 1
    return _trim(text[start:end])


def _is_one_word(characters: str) -> bool:
    return characters.isalnum() and max(characters) < "\u0590"


def _trim(span: str) -> str:
    span = span.strip(LOOSE_ENDS)
    if span.endswith(".") and "." not in span.split()[-1][-3:-1]:  # The stop of "U.S." belongs to it.
        span = span[:-1]
    for opening, closing in BRACKETS:
        if span.count(opening) > span.count(closing):
            span = span[1:] if span.startswith(opening) else span + closing
        elif span.count(opening) < span.count(closing):
            span = span.removesuffix(closing)
    return span.strip(LOOSE_ENDS)
