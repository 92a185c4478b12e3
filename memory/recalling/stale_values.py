"""A sentence that reports a change holds the old value as well as the new, and the reader can pick the wrong one."""

import re
from dataclasses import replace

from language.answering.question import Question
from language.assembly import Engine
from language.words import terms
from memory.recalling.chains import Chain
from memory.shapes import FactOut

_BEFORE_THE_OLD = r"\b(?:from|not(?: the)?|instead of|rather than|replac\w+|succeed\w+|said) "
_ASKS_FOR_THE_OLD = re.compile(
    r"\b(?:before|previous\w*|former\w*|used to|original\w*|old|earlier|from|replac\w+|succeed\w*|predecessor)\b", re.I
)


def with_current_value(engine: Engine, question: Question, chain: Chain, history: list[FactOut]) -> Chain:
    """If the value read is what the chain's last fact replaced, that fact is read again without it."""
    value = chain.reading.value
    is_old = any(old.successor_id == chain.last.id and set(terms(value)) <= set(terms(old.text)) for old in history)
    rest, found = re.subn(_BEFORE_THE_OLD + re.escape(value), "", chain.last.text)
    if not (value and is_old and found) or _ASKS_FOR_THE_OLD.search(question.text):
        return chain
    (reading,) = engine.reader.read(
        question.text, [" ".join([*(fact.text for fact in chain.facts[:-1]), *rest.split()])]
    )
    return replace(chain, reading=replace(chain.reading, value=reading.value))
