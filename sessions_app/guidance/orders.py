"""Finding, in an instruction, what should come before what."""

import re
from dataclasses import dataclass
from itertools import pairwise, product

from language.extracting.wordlist import any_of, wordlist
from sessions_app.guidance.subjects import Subject, Vocabulary

BEFORE = wordlist("before ahead_of prior_to precede precedes earlier_than sooner_than above in_front_of followed_by")
AFTER = wordlist("after behind follow follows later_than below")
FIRST = wordlist("first start_with starts_with starting_with begin_with begins_with open_with lead_with top")
LAST = wordlist("last finish_with end_with ends_with ending_with close_with the_end bottom")
NEXT = wordlist("then second third fourth next after_that afterwards finally")


@dataclass(frozen=True)
class Order:
    """None stands for everything else."""

    earlier: Subject | None
    later: Subject | None


@dataclass(frozen=True)
class Alphabetical:
    pass


def _any(words: frozenset[str]) -> re.Pattern[str]:
    return re.compile(rf"\b({any_of(words)})\b(?! that)", re.IGNORECASE)


_FIRST, _LAST, _NEXT = _any(FIRST), _any(LAST), _any(NEXT)
_LINK = _any(BEFORE | AFTER)
_GIVEN_UP = re.compile(r"(?:\b(?:instead of|rather than)|, not|\b(?:because|since|so that))\b.*", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:never|not|don['’]?t|shouldn['’]?t|mustn['’]?t|can['’]?t)\b", re.IGNORECASE)
_PRIORITY = re.compile(r"\b(priorit\w+|precedence)\b(.*?)\bover\b", re.IGNORECASE)
_SETTING = re.compile(r"^\W*(?:in|for|on|when|whenever|if|from|during)\b[^,]*,", re.IGNORECASE)
_SEQUENCE = re.compile(r"\b(?:order|sequence)\b(?: is| should be| must be| of \w+ is)?:?(.*,.*)", re.IGNORECASE)
_OWN_PLACE = re.compile(rf"(?:,|;|\band\b)(?:(?!\band\b)[^,;])*\b{any_of(FIRST | LAST)}\b[^,;]*$", re.IGNORECASE)
_STEP = re.compile(r",|;|\band\b|(?=\bthen\b)", re.IGNORECASE)


def orders_in(instruction: str, vocabulary: Vocabulary) -> list[Order | Alphabetical]:
    if re.search(r"\balphabetical", instruction, re.IGNORECASE):
        return [] if _NEGATION.search(instruction) else [Alphabetical()]
    text = _PRIORITY.sub(r"\1\2 before", _GIVEN_UP.sub("", instruction))
    if _NEGATION.search(text):
        text = re.sub(r"\buntil\b(?! after)", "before", text)
    text = _SETTING.sub("", text)
    orders = []
    if _LINK.search(text) and (tail := _OWN_PLACE.search(text)) and not _LINK.search(tail[0]):
        text, orders = text[: tail.start()], _stepped(tail[0], vocabulary)
    orders += _linked(text, vocabulary) or _stepped(text, vocabulary) or _listed(text, vocabulary)
    return [each for each in orders if not (each.earlier and each.later and each.earlier.is_same_as(each.later))]


def _linked(text: str, vocabulary: Vocabulary) -> list[Order]:
    """ "A before B", "B after A", "before B, do A", and chains of these."""
    pieces = _LINK.split(text)
    phrases, links = pieces[::2], pieces[1::2]
    sides = [vocabulary.subjects(phrase, opens_sentence=not at) for at, phrase in enumerate(phrases)]
    orders = []
    for at, link in enumerate(links):
        left, right = sides[at], sides[at + 1]
        if not left and "," in phrases[at + 1]:
            right, left = map(vocabulary.subjects, phrases[at + 1].split(",", 1))
        else:
            # Between two links, "B and C" ends one rule and starts the next.
            left = left[-1:] if at else left
            right = right[:-1] or right if at + 1 < len(links) else right
        if (link.lower() in AFTER) != bool(_NEGATION.search(re.split("[,;:]", phrases[at])[-1])):
            left, right = right, left
        orders += [Order(*pair) for pair in product(left, right)]
    return orders


def _stepped(text: str, vocabulary: Vocabulary) -> list[Order]:
    """ "A first", "end with B", "A, then B, then C"."""
    if _NEGATION.search(text):
        return []
    steps = [(step, vocabulary.subjects(step, opens_sentence=not at)) for at, step in enumerate(_STEP.split(text))]
    steps = [(step, subjects) for step, subjects in steps if subjects]
    orders = [Order(None, subjects[0]) for step, subjects in steps if _LAST.search(step)]
    rest = [(step, subjects[0]) for step, subjects in steps if not _LAST.search(step)]
    if len(rest) > 1 and _NEXT.search(text.replace("after that", "next")):
        return orders + [Order(earlier, later) for (_, earlier), (_, later) in pairwise(rest)]
    return orders + [Order(subject, None) for step, subject in rest if _FIRST.search(step)]


def _listed(text: str, vocabulary: Vocabulary) -> list[Order]:
    """ "The order is A, B, C"."""
    sequence = _SEQUENCE.search(text)
    return [Order(*pair) for pair in pairwise(vocabulary.subjects(sequence[1]))] if sequence else []
