"""What the embedding model's vocabulary tells about a single word."""

from collections.abc import Callable, Collection

from language.extracting.wordlist import wordlist

# Samples that mark out two directions in the embedding space.
NAMES = wordlist("smith wilson patel novak anna marco helen ahmed leeds lisbon ohio kenya siemens")
EVERYDAY_WORDS = wordlist(
    "equipment service budget meeting water mining office weekly new report food design animal open"
)
FEMININE, MASCULINE = wordlist("she her woman mary"), wordlist("he his man john")
GENDER_MARGIN = 0.09


class Lexicon:
    def __init__(self, leanings: Callable[[Collection[str], Collection[str]], dict[str, float]]) -> None:
        self._namelike = leanings(NAMES, EVERYDAY_WORDS)
        self._feminine = leanings(FEMININE, MASCULINE)

    def knows(self, word: str) -> bool:
        return word.lower() in self._namelike

    def namelikeness(self, word: str) -> float:
        """Below zero for "Revenue", about zero for "Reed", well above for "Lisbon", and 1 for an invented name."""
        parts = word.lower().split("-")
        return max(min(self._namelike.get(form, 1) for form in (part, _singular(part))) for part in parts)

    def gender(self, word: str) -> str:
        """The pronoun, "he" or "she", that a first name clearly leans to; else empty."""
        lean = self._feminine.get(word.lower(), 0)
        return "" if abs(lean) < GENDER_MARGIN else "she" if lean > 0 else "he"


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
