"""Holding a model's words against the text that they are meant to rest on."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from language.extracting.language import ENGLISH_WORDS
from language.extracting.values import Kind, Value, compare_values, values_in
from language.extracting.wordlist import wordlist
from language.llm.errors import BadReplyError
from language.words import terms

SHORTEST_SENTENCE = 4
CHANGE_CUES = wordlist(
    """now anymore nowadays instead correction corrected actually outdated replaced replaces succeeded succeeds resigned
    retired left quit moved switched changed renamed reassigned rescheduled postponed extended raised increased reduced
    cut lowered revised updated cancelled canceled stopped appointed promoted sold"""
)
_LOOKALIKES = str.maketrans("‘’‚“”„«»–—−", '\'\'\'"""""---', "*_`|")
_NUMBER = re.compile(r"\d+(?:[.,]\d+|[ \u00a0\u202f]\d{3}\b)*")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]{2,}")
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|none|neither|nor|without)\b|n['’]t\b", re.IGNORECASE)


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where `text` holds the quote, whatever its case, spacing, Markdown marks and style of quotation marks."""
    wanted = "".join(map(_folded, quote)).strip(".,;:!?。\"'")
    pieces = [_folded(character) for character in text]
    places = [place for place, piece in enumerate(pieces) for _ in piece]
    start = "".join(pieces).find(wanted) if wanted else -1
    return (places[start], places[start + len(wanted) - 1] + 1) if start >= 0 else None


def numbers_in(text: str) -> set[str]:
    """Digits alone, because languages group them differently."""
    return set(map(_digits, _NUMBER.findall(text)))


def adds_a_value(text: str, source: str) -> bool:
    """Whether `text` has a number that `source` has in no form. Going from 2M to two million adds none."""
    theirs = values_in(source)
    for value in reversed(values_in(text)):
        if theirs and not compare_values(value.text, source).only_a:
            text = f"{text[: value.start]} {text[value.end :]}"
        elif any(_is_rescaled(value, other) for other in theirs):
            return True
        else:
            is_spelled = not numbers_in(value.text) and value.kind != Kind.ORDINAL and is_english(text)
            if is_spelled and not set(terms(value.text)) <= {*terms(source), "one"}:
                return True
    return not numbers_in(text) <= numbers_in(source)


def adds_a_name(text: str, source: str) -> bool:
    """Only for English, and for a few words alone: other languages give capitals to more than names."""
    words = text.split()
    if len(words) < SHORTEST_SENTENCE:
        candidates = words if len(words) == 1 else words[1:]
    else:
        candidates = _INSIDE_A_SENTENCE.findall(text) if is_english(text) else []
    known = {*terms(source), "yes", "no"}
    return any(word[0].isupper() and not set(terms(word)) <= known for word in candidates)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


def is_english(text: str) -> bool:
    return not ENGLISH_WORDS.isdisjoint(text.lower().split())


def places_of(numbers: Collection[int], supplied: Sequence[object]) -> tuple[int, ...]:
    """Models are shown things numbered from 1, never ids. These are the places that the numbers stand for."""
    if strays := [number for number in numbers if not 1 <= number <= len(supplied)]:
        raise BadReplyError(f"cited number {strays[0]}, which was not supplied")
    return tuple(dict.fromkeys(number - 1 for number in numbers))


def _is_rescaled(a: Value, b: Value) -> bool:
    """Of two values that disagree: the same digits with another unit or scale, as in 20 mg and 20 g."""
    are_worded = all(any(map(str.isalpha, value.text)) for value in (a, b))
    return are_worded and a.kind == b.kind and bool(numbers_in(a.text)) and numbers_in(a.text) == numbers_in(b.text)


def _folded(character: str) -> str:
    return "".join(unicodedata.normalize("NFKD", character.casefold()).translate(_LOOKALIKES).split())


def _digits(number: str) -> str:
    """Thousands' marks go. A decimal mark stays, so that 2.5 is not 25."""
    plain = "".join(str(unicodedata.decimal(each, each)) for each in number)
    return re.sub(r"\D", ".", re.sub(r"\D(?=\d{3}(?!\d))", "", plain)).lstrip("0")
