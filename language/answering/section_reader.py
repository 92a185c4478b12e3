"""The span model, reading a section whole: it weighs its facts against each other, and sees what each leaves to the
ones before it."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from language.answering.spans import best_span
from language.engine.adapters import OUTSIDE
from language.engine.lazy import adapted_model
from language.engine.protocols import Reading
from language.extracting.prefixes import without_repeated_topics

WORTH_A_VALUE = 0.1


class LocalSectionReader:
    def warm(self) -> None:
        adapted_model("sections")

    def read(self, question: str, texts: Sequence[str]) -> list[Reading]:
        """For each text of one section, the chance that the answer is there and not elsewhere, or nowhere."""
        model, texts = adapted_model("sections"), without_repeated_topics(texts)
        (found,) = model.predict([(question, " ".join(texts))])
        answered, firsts = found.chances[model.classes.index("answers")], np.array(found.tokens.offsets)[:, 0]
        shares = found.ends - np.logaddexp.reduce(found.ends, 1, keepdims=True)
        readings = []
        for text, start in zip(texts, accumulate((len(text) + 1 for text in texts), initial=0), strict=False):
            ends = np.where((start <= firsts) & (firsts < start + len(text)), shares, OUTSIDE)
            chance = answered * float(np.exp(np.logaddexp.reduce(ends, 1).mean()))
            offsets = [(left - start, right - start) for left, right in found.tokens.offsets]
            value = best_span(text, ends, offsets, whole_phrase=True) if chance >= WORTH_A_VALUE else ""
            readings.append(Reading(chance, 0, value))
        return readings
