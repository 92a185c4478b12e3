"""What an ordering or an exclusion is about."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from language.extracting.names import DESIGNATORS, GENERIC_WORDS, HONORIFICS
from language.extracting.wordlist import wordlist
from language.words import terms
from sessions_app.names import names_in

# The wording of an instruction, as opposed to its subject.
INSTRUCTION_WORDS = wordlist(
    """always never ever not don t dont d ll also actually just now should must need needs want like prefer rather let
    make sure keep put place list rank order sort schedule plan visit see meet talk speak go goes come comes get do
    cover mention show give take takes save leave start begin end finish prioritise prioritize priority precedence
    anything everything any every all each one ones thing things related regarding concerning details information
    first second third next last top bottom done again anymore longer entirely altogether completely time going
    forward"""
)
# "The Tulsa warehouse" is Tulsa, whereas "Priya's salary" is not Priya.
KINDS_OF_THING = GENERIC_WORDS | wordlist("branch depot warehouse store shop location account visit stop trip")
TIMES = wordlist(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday today tomorrow noon"""
)
_INSTRUCTION_TERMS = frozenset(terms(" ".join(INSTRUCTION_WORDS)))
_KIND_TERMS = frozenset(terms(" ".join(KINDS_OF_THING)))
_TITLE_TERMS = frozenset(terms(" ".join(HONORIFICS | DESIGNATORS)))
_LISTED = re.compile(r",|\b(?:and|or|nor)\b")


@dataclass(frozen=True)
class Subject:
    terms: frozenset[str]
    label: str = field(default="", compare=False)

    def is_in(self, held: Collection[str]) -> bool:
        return all(term in held for term in self.terms)

    def is_same_as(self, other: "Subject") -> bool:
        """A first name stands for the full one."""
        return self.is_in(other.terms) or other.is_in(self.terms)


@dataclass(frozen=True)
class Vocabulary:
    """What a dataset knows of the words of some instructions."""

    names: Collection[str] = ()
    has_fact_with: Callable[[frozenset[str]], bool] = lambda terms: False

    def subjects(self, phrase: str, *, opens_sentence: bool = False, narrowly: bool = False) -> list[Subject]:
        """One for each item that the phrase lists. `narrowly` keeps the words that qualify a name."""
        items = _LISTED.split(phrase)
        found = [self._subject(item.strip(), opens_sentence and not at, narrowly) for at, item in enumerate(items)]
        return [subject for subject in found if subject]

    def _subject(self, item: str, opens_sentence: bool, narrowly: bool) -> Subject | None:
        words = frozenset(terms(item)) - _INSTRUCTION_TERMS
        names = names_in(item, self.names, opens_sentence=opens_sentence)
        if not names and len(words) == 1:  # The first word of a sentence is a name if nothing else could be meant.
            names = [word for word in item.split() if word.istitle() and words == set(terms(word))]
        if names := [name for name in names if name.split()[0].lower() not in TIMES or name.lower() in self.names]:
            named = frozenset(terms(names[0]))
            named = (named - _TITLE_TERMS or named) | (words - _KIND_TERMS - _TITLE_TERMS if narrowly else set())
            return Subject(named, names[0]) if named else None
        # Other words count only if memory speaks of them: "ask me before you book" orders nothing.
        is_known = words and not words <= set(terms(" ".join(TIMES))) and self.has_fact_with(words)
        return Subject(words, item) if is_known else None
