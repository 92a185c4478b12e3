"""Finding the names in a parsed sentence."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from language.extracting.dates import MONTHS, WEEKDAYS
from language.extracting.names import CONNECTORS, DESIGNATORS, GENERIC_WORDS, HONORIFICS
from language.extracting.nouns import DESCRIPTIONS, NUMBERED_THINGS, ROLE_MODIFIERS, ROLES
from language.extracting.parse import COPULAS, Parse, Word
from language.extracting.units import CURRENCIES, UNITS
from language.extracting.wordlist import wordlist

CALENDAR_WORDS = frozenset(form.lower() for name in (*MONTHS, *WEEKDAYS) for form in (name, name + "s", name[:3]))
NEVER_NAMES = wordlist("i ok am pm a.m. p.m. utc gmt cet id vat ebitda tbd tbc n/a faq fyi asap qa hr it pdf")
PARTICLES = CONNECTORS - {"of", "and", "the", "for"} | {"&"}
FUNCTION_TAGS = wordlist("DT IN CC TO PRP PRP$ WP WDT WRB EX MD UH")
FIRM_ENDINGS = wordlist("sons son daughters co company partners associates")
LANDMARKS = wordlist("lane street road hall house church school hospital college park square bay inn arms")
LONGEST_NUMBER = 8  # "Ring" and a telephone number are no name.
BRAND_MARGIN = -0.12  # Below this a first word is no name, whatever its tag: "Budget", but not "Apple".

_PERIOD = re.compile(r"(?:Q[1-4]|H[12]|FY ?\d*)(?:[-/]\d+)?|1\d{3}|2[01]\d\d")
_CODE = re.compile(r"[A-Z][A-Za-z]*[-/]?\d[\w/.-]*")


@dataclass(frozen=True)
class Mention:
    name: str
    words: tuple[Word, ...]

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
        if words and _is_name(words) and not _only_opens(parse, words, capitalised):
            found.append(Mention(parse.text[words[0].start : words[-1].end], tuple(words)))
    return found


def _only_opens(parse: Parse, words: list[Word], capitalised: Container[str]) -> bool:
    """Whether its one capital may be the sentence's, and nothing else speaks for a name: "Spore test weekly"."""
    first, rest = words[0], words[1:]
    if not _opens(parse, first) or first.text in capitalised or not first.text[1:].islower():
        return False
    if rest:
        return all(word.text.isdigit() for word in rest) and len("".join(word.text for word in rest)) > LONGEST_NUMBER
    return first.kind not in ("person", "org", "place") and first.dep not in ("nsubj", "nsubjpass", "poss")


def _opens(parse: Parse, word: Word) -> bool:
    return parse.before(word) in ("", ":") or (word.index == 1 and not parse.words[0].text.isalnum())


def _is_name_word(parse: Parse, word: Word, capitalised: Container[str]) -> bool:
    following = parse.after(word)
    if word.lower in NUMBERED_THINGS and following and _is_label(parse, following):
        return True
    if (word.lower in NEVER_NAMES and word.text != "It") or _PERIOD.fullmatch(word.text) or _is_amount(parse, word):
        return False
    if word.lower in CALENDAR_WORDS:
        beside = parse.words[max(0, word.index - 1) : word.index + 2]
        named = any(
            other.text.istitle() and other.tag == "NNP" and other.lower not in CALENDAR_WORDS for other in beside
        )
        return word.text.istitle() and word.kind != "time" and (named or word.kind == "person")
    if not any(letter.isupper() for letter in word.text[:2]) or word.text[0].isdigit():
        # Chat has names without capitals.
        is_chat = parse.text[1:].replace("I", "i").islower()
        return is_chat and word.tag == "NNP" and word.kind in ("person", "place") and not word.common
    if _CODE.fullmatch(word.text) and word.text[:2].isupper():
        return True
    if not _opens(parse, word):
        return word.tag not in ("PRP", "PRP$") or bool(following and following.text.istitle())
    if word.tag in ("VB", "VBP", "VBG", "UH", "NN", "NNS") and word.kind != "time" and parse.opening_title:
        return parse.words[1].text[0].isupper()
    if word.tag in FUNCTION_TAGS and (word.common or len(word.text) < 4):
        return False
    if following and _is_label(parse, following) and word.is_noun and following.head is word:
        return True
    if following and following.text[0].isupper() and following.text != "I":
        return word.tag.startswith("NNP") or word.lower in DESIGNATORS or (word.is_noun and not word.common)
    if word.is_noun and (verdict := _by_predicate(word)) is not None and word.text not in capitalised:
        return verdict
    if word.common:
        is_proper = word.tag.startswith("NNP") and (word.kind in ("person", "org", "place") or word.dep == "nsubj")
        is_proper &= word.namelikeness > BRAND_MARGIN and not (word.head.lower in COPULAS and not word.kind)
        return word.is_noun and ((word.text in capitalised and word.lower not in GENERIC_WORDS) or is_proper)
    if not word.known and not parse.is_clause and word.dep in ("compound", "amod", "nmod"):
        return True  # In a title, an unheard-of word before a noun is a name, whatever its tag.
    return word.text in capitalised or (word.tag.startswith("NNP") and bool(word.kind or word.dep != "compound"))


def _by_predicate(word: Word) -> bool | None:
    """Whether what is said of a first word shows it to be a name: "Apple is a company", but "Headcount is 40"."""
    if word.dep != "nsubj" or word.tag == "NNS":
        return None
    said = word.head.child("attr") if word.head.lower in COPULAS else None
    if said and said.tag == "CD" and word.kind != "person":
        return False
    is_described = said and said.first.lower in ("a", "an") and said.lower in DESCRIPTIONS
    return True if is_described or word.head.lower in ("lives", "lived", "married") else None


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
    if not re.fullmatch(r"\d+(?:\.\d+)*[A-Za-z]?", word.text) or re.fullmatch(r"(?:19|20)\d\d", word.text):
        return False
    if (word.kind == "time" or _PERIOD.fullmatch(word.text)) and parse.before(word) not in NUMBERED_THINGS:
        return False
    following = parse.after(word)
    if word.lower[-1] in "mk" and parse.before(word) not in NUMBERED_THINGS:
        return False
    counts = word.head.index > word.index and word.dep in ("nummod", "compound", "quantmod")
    if following and (following.lower in {*UNITS, *CALENDAR_WORDS, "%"}):
        return False
    return not counts or (parse.before(word) in NUMBERED_THINGS and word.head.tag != "NNS")


def _runs(parse: Parse, capitalised: Container[str]) -> Iterator[list[Word]]:
    named = [_is_name_word(parse, word, capitalised) for word in parse.words] + [False, False]
    run: list[Word] = []
    for word in parse.words:
        follows = named[word.index + 1] or (named[word.index + 2] and parse.words[word.index + 1].lower in CONNECTORS)
        goes_on = run and (_is_label(parse, word) or _is_edition(parse, run, word))
        if named[word.index] or goes_on or (run and follows and _joins(parse, run, word)):
            run.append(word)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _is_edition(parse: Parse, run: list[Word], word: Word) -> bool:
    """Whether a year ends the name, as in "the Expo 2030". In "the Acme 2030 plan" it belongs to the plan."""
    following = parse.after(word)
    ends_phrase = not following or not (following.is_noun or following.tag == "JJ") or following.kind == "time"
    return bool(re.fullmatch(r"(?:19|20)\d\d", word.text)) and parse.before(run[0]) == "the" and ends_phrase


def _joins(parse: Parse, run: list[Word], word: Word) -> bool:
    """Whether a small word between two capitalised ones is part of the name."""
    last = run[-1]
    if word.lower == "'s":
        # "The Miller's Rye" and "Hobb's Lane" are names. "Acme's Leeds office" is two.
        owned = parse.words[word.index + 1]
        is_titled = parse.before(run[0]) == "the" and len(run) == 1 and last.tag == "NNP" and not last.text.isupper()
        return owned.common and owned.lower not in ROLES | ROLE_MODIFIERS and (is_titled or owned.lower in LANDMARKS)
    if word.lower in PARTICLES or (word.lower == "the" and last.lower in CONNECTORS):
        return True
    if last.lower in ROLES or word.lower not in CONNECTORS:
        return False
    if word.lower == "and" and parse.words[word.index + 1].lower in FIRM_ENDINGS:
        return True
    if word.lower == "of" and (last.lower in GENERIC_WORDS or (last.common and last.kind != "person")):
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
