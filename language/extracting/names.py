"""Telling when two names mean one entity, and when they only look alike."""

import re
import unicodedata
from functools import lru_cache

from language.extracting.wordlist import wordlist

ARTICLES = wordlist("the a an")
HONORIFICS = wordlist("mr mrs ms miss mx dr prof professor sir dame rev")
LEGAL_SUFFIXES = wordlist(
    "ltd limited inc incorporated llc llp lp plc corp corporation co gmbh ag sa sarl srl bv nv oy pty pte"
)
CONNECTORS = wordlist("of and the for de da di du del der den van von la le al el bin ibn")
# What a name may put before its distinctive part: "Project Falcon" is "Falcon".
DESIGNATORS = wordlist("project programme program operation initiative team invoice order ticket contract")
# A word like these names nothing by itself.
GENERIC_WORDS = DESIGNATORS | wordlist(
    """company group holdings firm business partners associates industries enterprises ventures capital services
    solutions systems technologies technology software labs logistics foods pharma energy motors media consulting
    works mills brothers sons
    international global national federal central royal general united american british european new old great
    north south east west northern southern eastern western upper lower saint st san santa los las mount lake port
    fort bank trust fund foundation institute university college school academy hospital clinic library museum
    theatre theater church council committee board department ministry office agency authority association society
    club union party city town county state states republic kingdom river island islands street road avenue square
    park house hall building tower bridge station airport hotel hotels farm mill plant factory site centre center
    block unit room floor phase stage line zone kiln plan report api app platform award cup league war act
    king queen prince princess lord lady president"""
)
# With one of these a name means something else than the name inside it: York, New York, York University.
OTHER_THING_WORDS = wordlist(
    """new north south east west northern southern eastern western upper lower saint st san santa fort port
    university college school academy hospital library museum theatre theater church cathedral council airport
    station street road avenue square county award prize cup jr sr junior senior"""
)
GENERATIONS = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr"}
NAMES_KEPT = 4096

_POSSESSIVE = re.compile(r"['’]s\s*$")
_WORDS = re.compile(r"[^\W_]+(?:(?:['-]|(?<=\d)\.(?=\d))[^\W_]+)*[+#]*")
_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_ROMAN_NUMERAL = re.compile(r"x{0,3}(?:ix|iv|v?i{0,3})")


@lru_cache(maxsize=NAMES_KEPT)
def name_key(name: str) -> str:
    """The form under which a name is stored. Equal keys mean one entity."""
    text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    text = _POSSESSIVE.sub("", unicodedata.normalize("NFC", text)).replace("’", "'").replace("&", " and ")
    text = re.sub(r"(?<=\b[^\W\d])\.(?=[^\W\d]\b)", "", text)
    words = [part for word in _WORDS.findall(text) for part in word.replace("'", "").split("-")]
    while len(words) > 1 and words[0] in ARTICLES | HONORIFICS and not words[1].isdigit():
        del words[0]
    # In "Block SA" or "Phase LP" the letters are an id.
    while len(words) > 1 and words[-1] in LEGAL_SUFFIXES | {"and"} and not _is_labelled_thing(words):
        del words[-1]
    return " ".join(words) or name.strip().casefold()


def is_short_form(short: str, full: str) -> bool:
    """Whether the key `short` can stand for the key `full`."""
    part, whole = short.split(), full.split()
    if not part or len(part) >= len(whole) or all(word in GENERIC_WORDS | CONNECTORS for word in part):
        return False
    if whole[0] in DESIGNATORS and part == whole[1:]:
        return any(word.isalpha() and len(word) > 1 for word in part)
    if all(map(_is_id, part)):
        return False
    if len(whole) == 3 and part == [whole[0], whole[2]] and whole[1].isalpha() and whole[2] not in GENERIC_WORDS:
        return whole[1] not in CONNECTORS and not _is_id(whole[2])  # A middle name or initial.
    if part == whole[: len(part)]:
        dropped = whole[len(part) :]
        return not any(_is_id(word) or word in OTHER_THING_WORDS or word == "of" for word in dropped)
    if part == whole[-len(part) :]:
        dropped = whole[: -len(part)]
        # "Bank of England" is not England, but "J. Smith" is Smith.
        return not any(word in OTHER_THING_WORDS | {"of", "and", "for"} or _has_digit(word) for word in dropped)
    return False


def are_namesakes(a: str, b: str) -> bool:
    """Whether two keys are nearly the same and yet name different things."""
    first, second = a.split(), b.split()
    if first == second or not first or not second or is_short_form(a, b) or is_short_form(b, a):
        return False
    ids = [[word for word in words if _is_id(word)] for words in (first, second)]
    stems = [[word for word in words if not _is_id(word)] for words in (first, second)]
    if ids[0] and ids[1] and ids[0] != ids[1]:
        shorter, longer = sorted(stems, key=len)
        if shorter == longer or (shorter and shorter == longer[-len(shorter) :]):
            return bool(shorter) or re.sub(r"\d", "", a) == re.sub(r"\d", "", b)
    if first[:-1] == second[:-1] and {GENERATIONS.get(first[-1]), GENERATIONS.get(second[-1])} == {"jr", "sr"}:
        return True
    if len(first) != len(second) or len(first) < 2 or first[1:] != second[1:]:
        return False
    is_initial = first[0] == second[0][0] or second[0] == first[0][0]
    return not is_initial and first[-1] not in GENERIC_WORDS


@lru_cache(maxsize=NAMES_KEPT)
def acronym(name: str) -> str:
    """The initials of a name or key in lower case, as a key; empty for a single word or a name with an id."""
    words = [word for word in name_key(name).split() if word not in CONNECTORS]
    return "".join(word[0] for word in words) if len(words) > 1 and not any(map(_is_id, words)) else ""


def _has_digit(word: str) -> bool:
    return any(character.isdigit() for character in word)


def _is_id(word: str) -> bool:
    return _has_digit(word) or (len(word) == 1 and word.isascii()) or bool(_ROMAN_NUMERAL.fullmatch(word))


def _is_labelled_thing(words: list[str]) -> bool:
    return len(words) == 2 and words[0] in GENERIC_WORDS
