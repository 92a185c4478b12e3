"""Finding, in an instruction, how answers should be laid out and how long they should be."""

import re
from dataclasses import dataclass
from typing import Literal

from language.extracting.values import values_in
from language.extracting.wordlist import any_of, wordlist
from language.words import terms

BRIEF_WORDS = 30
COUNT_WORDS = {"a single": 1, "single": 1, "a couple of": 2, "a pair of": 2, "half a dozen": 6, "a dozen": 12}
BULLETS = wordlist("bullet bullets bulleted bullet-point bullet-points bulletpoint bulletpoints dot_points")
COUNTED_AS_BULLETS = BULLETS | wordlist("point points lines")
PROSE = wordlist("prose paragraph paragraphs running_text")
SHORT = wordlist("short shorter shorten brief briefly briefer concise concisely terse succinct condense to_the_point")
LONG = wordlist(
    "long longer lengthy wordy verbose detailed thorough elaborate expand more_detail full_detail all_the_detail"
)
# An instruction about one of these is not about answers.
OTHER_WRITING = wordlist(
    "note notes email emails letter letters memo memos draft drafts slide slides post posts announcement announcements"
)
AUDIENCES = wordlist("customer customers client clients supplier suppliers patient patients parents investors board")


@dataclass(frozen=True)
class Layout:
    style: Literal["bullets", "numbers", "prose"]
    count: int | None = None  # Of bullets, or of sentences in prose.


@dataclass(frozen=True)
class Length:
    words: int | None  # None asks for everything in full.


_NUMBER_WORD = r"""one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen
    |(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[-\ ]five)?|(?:a|one|two|three)\ hundred"""
_NUMBER = rf"(?:\d{{1,4}}|{any_of(COUNT_WORDS)}|{_NUMBER_WORD})"
_FLAGS = re.IGNORECASE | re.VERBOSE
A_NUMBER = re.compile(rf"\b(?!(?<=this\ )one|one\ time){_NUMBER}\b", _FLAGS)
_GIVEN_UP = re.compile(
    rf"""\b(?:instead\ of|rather\ than|not|from|forget(?:\ about)?|scrap|drop)\ (?:the\ |just\ )?{_NUMBER}\b
    |\b{_NUMBER}(?=[\w\ ]{{0,16}}?\ (?:is|are|was|were)(?:\ too|\ not|n['’]t)\b)""",
    _FLAGS,
)
_UNWANTED = r"""\b(?:no(?!\ (?:more|longer)\ than)|not(?!\ more\ than)|never(?!\ (?:\w+\ )?more\ than)
    |don['’]?t(?!\ (?:\w+\ )?more\ than)|stop|without|avoid|drop|lose|forget|hate|dislike|less|too|instead\ of
    |rather\ than|enough\ with|tired\ of|prefer\ [\w\ ]{1,24}\ to)\ (?:[\w-]+\ ){0,3}?"""
_LEFT_BEHIND = re.compile(r"\bfrom [\w -]+? to\b")
_FORMAT_PHRASE = re.compile(
    rf""",?\s*\b(?:in|as|using|with)\ (?:(?:exactly|just|only|under|at\ most|no\ more\ than|a)\ )?(?:{_NUMBER}[-\ ])?
    (?:(?:short|brief|concise)\ )?(?:bullet(?:[-\ ]points?|s|ed\ list)?|numbered\ list
    |sentences?|words|(?<=one\ )paragraph)\b(?:\ or\ (?:less|fewer))?,?
    |^briefly,?|,?\ briefly\b""",
    _FLAGS,
)


def formats_in(instruction: str) -> list[Layout | Length]:
    if other_writing_in(instruction):
        return []
    return [found for found in (_layout(instruction), _length(instruction)) if found]


def split_request(question: str) -> tuple[str, list[Layout | Length]]:
    """A request such as "List the sites in two bullets", as the question alone and the format that it asks for."""
    formats = [each for phrase in _FORMAT_PHRASE.findall(question) for each in formats_in(phrase)]
    rest = _FORMAT_PHRASE.sub("", question).strip()
    return (rest, formats) if formats and terms(rest) else (question, [])


def other_writing_in(instruction: str) -> frozenset[str]:
    """The kinds of writing and the audiences that an instruction is limited to."""
    return frozenset(terms(" ".join(re.findall(rf"\b{any_of(OTHER_WRITING | AUDIENCES)}\b", instruction.lower()))))


def _layout(text: str) -> Layout | None:
    bullets, prose = stance(text, BULLETS), stance(text, PROSE)
    style: Literal["bullets", "numbers"] = "numbers" if stance(text, wordlist("numbered")) else "bullets"
    if count := _count(text, COUNTED_AS_BULLETS):
        return Layout(style, count)
    if count := _count(text, wordlist("sentence sentences line")):
        return Layout("prose", count)
    # Where both are named and neither is rejected in so many words, the wish comes before the complaint.
    if bullets and prose:
        first = re.findall(rf"\b{any_of(BULLETS | PROSE)}\b", _LEFT_BEHIND.sub("", text.lower()))[:1]
        bullets = not PROSE.intersection(first)
    if style == "numbers" or bullets:
        return Layout(style)
    return Layout("prose") if prose or (bullets is False and not re.search(r"\bnest", text)) else None


def _length(text: str) -> Length | None:
    if words := _count(text, wordlist("word words")):
        return Length(words)
    text = re.sub(r"\b(?:no longer|as long as|long[- ]term|short[- ]term|the brief)\b", "", text, flags=re.IGNORECASE)
    about_answers = re.search(r"\b(?:answer|repl|respon|explan|summar|version|bullet)|\b(?:it|that|them|you)\b", text)
    if not about_answers and len(terms(text)) > 4:
        return None  # As in "avoid long layovers when booking flights".
    short, long = stance(text, SHORT), stance(text, LONG)
    if short or (long is False and about_answers):
        return Length(BRIEF_WORDS)
    return Length(None) if (long and not A_NUMBER.search(text)) or short is False else None


def stance(text: str, words: frozenset[str]) -> bool | None:
    """True if the text asks for what these words name, False if it rejects that, None if it does not say."""
    if not re.search(rf"\b{any_of(words)}\b", text, re.IGNORECASE):
        return None
    return not re.search(rf"{_UNWANTED}{any_of(words)}\b", text, _FLAGS)


def _count(text: str, units: frozenset[str]) -> int | None:
    """The number of these units that is asked for, as opposed to one that is being given up."""
    counted = rf"({A_NUMBER.pattern})[-\ ](?:(?!{_NUMBER}\b)[a-z]+,?\ ){{0,2}}?{any_of(units)}\b"
    wanted = _GIVEN_UP.sub("", text)
    if found := re.findall(counted, wanted, _FLAGS):
        return _amount(found[-1])
    # The unit may be named only once, as in "from two bullets to four" or "limit the bullets to four".
    loose = re.findall(
        rf"\b(?:to|at|use|with|it|that|want|me|do|be)\ ({_NUMBER})\b(?!\ (?!in|fr|pl|per|now|ea|max)\w)", wanted, _FLAGS
    )
    if loose and re.search(rf"\b{any_of(units - {'point', 'line'})}\b", text, re.IGNORECASE):
        return _amount(loose[-1])
    return None


def _amount(written: str) -> int | None:
    return COUNT_WORDS.get(written.lower()) or next((int(value.amount) for value in values_in(written)), None)
