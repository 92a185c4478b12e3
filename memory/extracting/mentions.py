"""Finding the names in a parsed sentence."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from memory.extracting.dates import MONTHS, WEEKDAYS
from memory.extracting.names import CONNECTORS, DESIGNATORS, GENERIC_WORDS, HONORIFICS
from memory.extracting.nouns import NAME_NOUNS, NUMBERED_THINGS, ROLE_MODIFIERS, ROLES, Sort
from memory.extracting.parse import Parse, Word
from memory.extracting.units import CURRENCIES, UNITS
from memory.extracting.wordlist import wordlist

CALENDAR_WORDS = frozenset(form.lower() for name in (*MONTHS, *WEEKDAYS) for form in (name, name + "s", name[:3]))
NEVER_NAMES = wordlist("i ok am pm a.m. p.m. utc gmt cet id vat ebitda tbd tbc n/a faq fyi asap")
PARTICLES = CONNECTORS - {"of", "and", "the", "for"} | {"&"}
FUNCTION_TAGS = wordlist("DT IN CC TO PRP PRP$ WP WDT WRB EX MD UH")
PLACE_PREPOSITIONS = wordlist("in near")

_PERIOD = re.compile(r"(?:Q[1-4]|H[12]|FY ?\d*)(?:[-/]\d+)?|1\d{3}|2[01]\d\d")
_CODE = re.compile(r"[A-Z][A-Za-z]*[-/]?\d[\w/.-]*")


@dataclass(frozen=True)
class Mention:
    name: str
    words: tuple[Word, ...]
    sort: Sort

    @property
    def head(self) -> Word:
        """The word that ties the name to the rest of the sentence."""
        return next((word for word in reversed(self.words) if word.head not in self.words), self.words[-1])


def inner_capitals(parse: Parse) -> Iterator[str]:
    """The words that are capitalised though they open nothing, and so are names wherever they stand."""
    return (word.text for word in parse.words if word.text[0].isupper() and not _opens(parse, word))


def mentions_in(parse: Parse, capitalised: Container[str] = ()) -> list[Mention]:
    """`capitalised` holds the document's `inner_capitals`."""
    found = []
    for run in _runs(parse, capitalised):
        words = _without_title(run)
        if words and _is_name(words):
            found.append(Mention(parse.text[words[0].start : words[-1].end], tuple(words), _sort(parse, words, run)))
    return found


def _opens(parse: Parse, word: Word) -> bool:
    return parse.before(word) in ("", ":") or (word.index == 1 and not parse.words[0].text.isalnum())


def _is_name_word(parse: Parse, word: Word, capitalised: Container[str]) -> bool:
    following = parse.after(word)
    if word.lower in NUMBERED_THINGS and following and _is_label(parse, following):
        return True
    if word.lower in NEVER_NAMES or _PERIOD.fullmatch(word.text) or _is_amount(parse, word):
        return False
    if word.lower in CALENDAR_WORDS:
        beside = parse.words[max(0, word.index - 1) : word.index + 2]
        named = any(other.tag == "NNP" and other.lower not in CALENDAR_WORDS for other in beside)
        return word.text.istitle() and word.kind != "time" and (named or word.kind == "person")
    if not any(letter.isupper() for letter in word.text[:2]) or word.text[0].isdigit():
        # Chat has names without capitals.
        is_chat = parse.text[1:].replace("I", "i").islower()
        return is_chat and word.tag == "NNP" and word.kind in ("person", "place") and not word.common
    if not _opens(parse, word):
        return word.tag not in ("PRP", "PRP$")
    if word.tag in FUNCTION_TAGS and (word.common or len(word.text) < 4):
        return False
    if following and _is_label(parse, following) and word.is_noun and following.head is word:
        return True
    if following and following.text[0].isupper() and following.text != "I":
        return word.tag.startswith("NNP") or word.lower in DESIGNATORS or (word.is_noun and not word.common)
    if word.common:
        is_proper = word.tag.startswith("NNP") and word.kind in ("person", "org", "place")
        return word.is_noun and ((word.text in capitalised and word.lower not in GENERIC_WORDS) or is_proper)
    return word.tag.startswith("NNP") or word.text in capitalised


def _is_amount(parse: Parse, word: Word) -> bool:
    if word.lower not in CURRENCIES and word.lower not in UNITS:
        return False
    following = parse.after(word)
    after_number = parse.before(word)[:1] in tuple("0123456789°") or parse.before(word) in ("million", "billion")
    is_code = word.text.isupper() and word.lower in CURRENCIES
    return after_number or is_code or bool(word.lower in CURRENCIES and following and following.text[0].isdigit())


def _is_label(parse: Parse, word: Word) -> bool:
    """Whether the word can be the "14" of "Kiln 14" or the "B" of "Block B"."""
    if _CODE.fullmatch(word.text) or (len(word.text) == 1 and word.text.isupper() and word.text != "I"):
        return not _PERIOD.fullmatch(word.text)
    if not re.fullmatch(r"\d+(?:\.\d+)*[A-Za-z]?", word.text) or word.kind == "time" or _PERIOD.fullmatch(word.text):
        return False
    following = parse.after(word)
    counts = word.head.index > word.index and word.dep in ("nummod", "compound", "quantmod")
    if following and (following.lower in {*UNITS, *CALENDAR_WORDS, "%"}):
        return False
    return not counts or (parse.before(word) in NUMBERED_THINGS and word.head.tag != "NNS")


def _runs(parse: Parse, capitalised: Container[str]) -> Iterator[list[Word]]:
    named = [_is_name_word(parse, word, capitalised) for word in parse.words] + [False, False]
    run: list[Word] = []
    for word in parse.words:
        follows = named[word.index + 1] or (named[word.index + 2] and parse.words[word.index + 1].lower in CONNECTORS)
        if named[word.index] or (run and (_is_label(parse, word) or (follows and _joins(run, word)))):
            run.append(word)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _joins(run: list[Word], word: Word) -> bool:
    """Whether a small word between two capitalised ones is part of the name."""
    last = run[-1]
    if word.lower in PARTICLES or (word.lower == "the" and last.lower in CONNECTORS):
        return True
    if last.lower in ROLES or word.lower not in CONNECTORS:
        return False
    if word.lower == "of" and last.lower in GENERIC_WORDS:
        return True
    return word.kind in ("org", "thing", "place") and (last.common or word.kind == "thing")


def _without_title(run: list[Word]) -> list[Word]:
    """ "Chief Executive Ann Lee" is "Ann Lee", and "Acme CEO" is "Acme"."""
    end = len(run)
    while end and run[end - 1].lower in CONNECTORS and run[end - 1].text.islower():
        end -= 1
    titles = [index for index, word in enumerate(run[:end]) if word.lower in ROLES]
    if titles and titles[-1] == end - 1:
        while end and (run[end - 1].common or run[end - 1].lower in ROLES | ROLE_MODIFIERS):
            end -= 1
    elif titles and not run[end - 1].common:
        return run[titles[-1] + 1 : end]
    return run[:end]


def _is_name(words: list[Word]) -> bool:
    if len(words) > 1:
        return not all(word.tag == "JJ" and word.kind == "people" for word in words)
    word = words[0]
    if word.tag.startswith("JJ") and (word.kind == "people" or word.common or "-" in word.text):
        return False
    is_bare_noun = word.lower in GENERIC_WORDS | NUMBERED_THINGS | HONORIFICS or word.tag in FUNCTION_TAGS
    return len(word.text.rstrip(".")) > 1 and not is_bare_noun


def _sort(parse: Parse, words: list[Word], run: list[Word]) -> Sort:
    first, last = words[0], words[-1]
    if first.lower.rstrip(".") in HONORIFICS or run[0] is not first:
        return Sort.PERSON
    if first.lower in DESIGNATORS and NAME_NOUNS.get(first.lower) is Sort.PROJECT:
        return Sort.PROJECT
    if any(character.isdigit() for character in last.text) or (len(words) > 1 and len(last.text) == 1):
        return Sort.THING
    for word in (last, *(word for word in words[:-1] if word.lower in ("&", "lake", "mount", "river", "university"))):
        if len(words) > 1 and word.lower in NAME_NOUNS:
            return NAME_NOUNS[word.lower]
    # The tagger's kinds are guesses for names that it has never seen, so the words and their setting come first.
    if parse.before(first) in PLACE_PREPOSITIONS and last.kind == "place":
        return Sort.PLACE
    if len(words) > 1 and last.common and not (first.kind == last.kind == "person" and last.lower[-1] not in "sg"):
        return {"place": Sort.PLACE, "thing": Sort.THING}.get(last.kind, Sort.ORGANISATION)
    if parse.before(first) == "the" or last.text.isupper() or last.kind == "people":
        return Sort.PLACE if last.kind == "place" else Sort.THING
    if last.kind == "place" and last.dep == "pobj":
        return Sort.PLACE
    return Sort.PERSON if len(words) > 1 and first.kind == last.kind == "person" else Sort.UNKNOWN
