"""The words by which a text is found."""

import re
import threading
import unicodedata
from functools import lru_cache

import snowballstemmer

STOP_WORDS = frozenset(
    """a an the and or but of in on at to for from by with as into about is are was were be been being am has have had
    do does did it its this that these those s what which who whom whose when where why how there their they he she his
    her i me my we our you your will would can could please tell""".split()  # noqa: SIM905
)
# Chinese and Japanese have no spaces, so each pair of characters counts as a word.
_UNSPACED = "぀-ヿ㐀-鿿"
_WORD = re.compile(rf"([{_UNSPACED}]+)|(\d+(?:[.,]\d+)+|[^\W{_UNSPACED}_]+)")
_OPENING_CUE = re.compile(r"^(?:correction|update|actually|sorry)\s*[:,]\s*", re.IGNORECASE)
_ACCENTS = re.compile("[\u0300-\u036f]")
_stemmer, _stemmer_lock = snowballstemmer.stemmer("english"), threading.Lock()


def terms(text: str) -> list[str]:
    """Stems, in order, without accents or stop words."""
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())))
    found = []
    for run, word in _WORD.findall(plain):
        if run:
            found += [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
        elif word not in STOP_WORDS:
            found.append(_stem(word))
    return found


def without_cue(text: str) -> str:
    """Without an opening "Correction:", which says how it came to be said and is no part of what it states."""
    return _OPENING_CUE.sub("", text)


def wording(text: str) -> str:
    """Equal for texts that differ only in case, spacing or their closing mark."""
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(".!。 ")


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))
