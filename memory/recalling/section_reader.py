"""The span model as it was published, reading a section whole: it weighs its facts against each other, and sees
what each leaves to the ones before it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from memory.engine import hub
from memory.engine.adapters import OUTSIDE
from memory.engine.checkpoint import Checkpoint
from memory.engine.protocols import Reading
from memory.engine.transformer import Transformer
from memory.recalling.spans import best_span
from memory.recalling.surroundings import topic_of

WORTH_A_VALUE = 0.1


class LocalSectionReader:
    def warm(self) -> None:
        self.read("warm", ["warm"])

    def read(self, question: str, texts: Sequence[str]) -> list[Reading]:
        """For each text of one section, the chance that the answer is there and not elsewhere, or nowhere."""
        encoder, (weight, bias) = self._model
        texts = _without_repeated_topics(texts)
        whole = " ".join(texts)
        tokens = encoder.split(question, whole)
        scores = (encoder.states([tokens])[0] @ weight.T + bias).T
        in_section, firsts = np.array(tokens.parts) == 2, np.array(tokens.offsets)[:, 0]
        # The model declines by pointing at the first token.
        total = np.logaddexp(np.logaddexp.reduce(np.where(in_section, scores, OUTSIDE), 1), scores[:, 0]).sum()
        readings = []
        for text, start in zip(texts, accumulate((len(text) + 1 for text in texts), initial=0), strict=False):
            ends = np.where(in_section & (start <= firsts) & (firsts < start + len(text)), scores, OUTSIDE)
            chance = float(np.exp(np.logaddexp.reduce(ends, 1).sum() - total))
            offsets = [(left - start, right - start) for left, right in tokens.offsets]
            value = best_span(text, ends, offsets, whole_phrase=True) if chance >= WORTH_A_VALUE else ""
            readings.append(Reading(chance, 0, value))
        return readings

    @cached_property
    def _model(self) -> tuple[Transformer, tuple[np.ndarray, np.ndarray]]:
        checkpoint = Checkpoint(hub.READER)
        encoder = Transformer(checkpoint, [checkpoint.config["num_hidden_layers"]], "sections")
        return encoder, checkpoint.weights("qa_outputs")


def _without_repeated_topics(texts: Sequence[str]) -> list[str]:
    seen, bare = set(), []
    for text in texts:
        topic = topic_of(text)
        bare.append(text.removeprefix(topic) if topic in seen else text)
        seen.add(topic)
    return bare
