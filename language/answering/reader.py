"""The local reader: whether a text answers a question or leads towards the answer, and with which words."""

from collections.abc import Sequence

import numpy as np

from language.answering.question import offers_a_choice
from language.answering.spans import best_span
from language.engine.lazy import adapted_model
from language.engine.protocols import Reading

# The span model knows real prose, and the verifier, on the judge's base, is far better at near misses.
VERIFIER_SHARE = 0.75
VETO = 3  # However sure the span model is, an answer is at most this many times as likely as the verifier says.
# A text that the verifier rejects this surely is not worth the span model's time.
SURELY_A_MISS = 0.99
WORTH_A_PHRASE = 0.25
NO_ANSWER = Reading(0.0, 0.0, "")


class LocalReader:
    def warm(self) -> None:
        adapted_model("verifier")
        adapted_model("reader")

    def read(self, question: str, texts: Sequence[str]) -> list[Reading]:
        """Each text is one fact, or a chain of facts joined by spaces in hop order."""
        verifier, reader = adapted_model("verifier"), adapted_model("reader")
        filled = [text for text in texts if text.strip() and question.strip()]
        verdicts = dict(zip(filled, verifier.predict([(text, question) for text in filled]), strict=True))
        miss = verifier.classes.index("miss")
        hopeful = [text for text, verdict in verdicts.items() if verdict.chances[miss] < SURELY_A_MISS]
        readings = {}
        for text, span in zip(hopeful, reader.predict([(question, text) for text in hopeful]), strict=True):
            blend = VERIFIER_SHARE * np.array(verdicts[text].chances) + (1 - VERIFIER_SHARE) * np.array(span.chances)
            chance = dict(zip(reader.classes, blend.tolist(), strict=True))
            value = "answers" if offers_a_choice(question) else max(("answers", "yes", "no"), key=chance.__getitem__)
            answers = min(
                chance["answers"] + chance["yes"] + chance["no"], 1.0, VETO * (1 - verdicts[text].chances[miss])
            )
            if value == "answers" or chance["leads"] > answers:
                is_answer = answers > max(chance["leads"], WORTH_A_PHRASE)
                value = best_span(text, span.ends, span.tokens.offsets, whole_phrase=is_answer)
            readings[text] = Reading(answers, chance["leads"], value)
        return [readings.get(text, NO_ANSWER) for text in texts]
