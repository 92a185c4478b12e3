"""The turn reader that needs no language model: a small classifier, trained by `training/turns.py`."""

import re
from collections.abc import Sequence

from language.engine.lazy import adapted_model
from language.extracting.language import is_english
from language.extracting.speech import has_question_mark
from language.extracting.wordlist import any_of
from language.judging.odds import scale_odds
from sessions_app.guidance.orders import AFTER, BEFORE
from sessions_app.reading.contradiction import contradicted
from sessions_app.reading.protocol import LASTING, Act, Part

# "Ana comes before Bo" has the grammar of a fact, so the classifier is less sure of it than it should be.
_ORDERS_TWO_NAMES = re.compile(rf"[A-Z]\w+ (?:\w+ ){{0,3}}{any_of(BEFORE | AFTER)} (?:the )?[A-Z]")
ORDER_ODDS = 3
# Most messages are like this, and need no model. "Why don't you keep it short?" does.
_PLAIN_QUESTION = re.compile(r"(?!.*\b(?:you|your|if|about)\b)(?:who|what|when|where|which|how)\b[^,;:]*\?", re.I)


class LocalTurnReader:
    reads_freely = False

    def read(self, sentences: Sequence[str]) -> list[Part]:
        model = adapted_model("turns")
        parts = []
        for sentence in sentences:
            if _PLAIN_QUESTION.fullmatch(sentence):
                parts.append(Part(sentence, Act.QUESTION, 1.0))
            elif is_english(sentence, lambda word: True):
                (prediction,) = model.predict([(sentence, "")])
                parts.append(_likeliest(sentence, dict(zip(map(Act, model.classes), prediction.chances, strict=True))))
            else:
                parts.append(Part(sentence, Act.QUESTION if has_question_mark(sentence) else Act.FACT, 0.5))
        return parts

    def contradicted(self, entry: str, earlier: Sequence[str]) -> list[bool]:
        return contradicted(entry, earlier)


def _likeliest(sentence: str, chance: dict[Act, float]) -> Part:
    """The sections count as one, since doubt between a rule and a preference is no doubt that it lasts."""
    pooled = {act: each for act, each in chance.items() if act not in LASTING}
    pooled[max(LASTING, key=chance.__getitem__)] = min(sum(chance[act] for act in LASTING), 1.0)
    act = max(pooled, key=pooled.__getitem__)
    if act in LASTING and _ORDERS_TWO_NAMES.search(sentence):
        return Part(sentence, act, scale_odds(pooled[act], ORDER_ODDS))
    return Part(sentence, act, pooled[act])
