"""A light test for English. In doubt it says yes, since short and sloppy English has few marks of its own."""

import re
from collections.abc import Callable

from language.extracting.wordlist import wordlist

ENGLISH_WORDS = wordlist(
    """the of and is are were has have had with for from by at it its this that these which who be been not you your
    my our their his she they we would should can could about to than now"""
)
# Spanish, Portuguese, French, Italian, German, Dutch, the Nordic languages, Polish, Czech, Turkish and Indonesian.
FOREIGN_WORDS = wordlist(
    """el la los las del de en es un una por con para que y se su al mi soy está son tiene ahora vivo
    os da dos das um uma não é em foi são eu meu le les des du est et une dans pour avec sur je suis au sont ne pas
    il di è che della gli sono nel ho der die ist und nicht ein eine mit von den dem im ich bin für auf sind hat wird
    het een van niet ik zijn voor och är att av på jag och og er ikke jeg det til jest nie się w z że jsem na
    ve bir bu için yang dan adalah ini itu ja ei oli"""
)
_LETTERS = re.compile(r"[^\W\d_]+")
_LAST_LATIN_LETTER = "\u024f"


def is_english(text: str, knows: Callable[[str], bool]) -> bool:
    """`knows` tells whether a word is in an English vocabulary."""
    words = _LETTERS.findall(text)
    # Names are in any language, so capitalised words do not count, except for the first.
    plain = [word.lower() for index, word in enumerate(words) if not index or not word[0].isupper()]
    english = sum(word in ENGLISH_WORDS for word in plain)
    other_script = sum(letter > _LAST_LATIN_LETTER and not "\u1e00" <= letter <= "\u1eff" for letter in "".join(words))
    if other_script > (0.6 if english else 0.25) * sum(map(len, words)):
        return False
    foreign = sum(word in FOREIGN_WORDS for word in plain)
    if english:
        return foreign < 2 * english + 1
    rest = [word for word in plain[1:] if word not in FOREIGN_WORDS and len(word) > 2]
    strange = sum(not knows(word) for word in rest)
    accented = any(not word.isascii() for word in rest)
    if foreign:
        return len(rest) - strange > strange + foreign - 2 and not (strange and strange == len(rest))
    return not (strange >= (2 if accented else 3) and strange >= 0.75 * len(rest))
