"""What a document is about at each point, and which statements need to be told so."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from language.extracting.mentions import Mention
from language.extracting.names import GENERIC_WORDS, name_key
from language.extracting.nouns import DOCUMENT_WORDS, ROLES, Sort
from language.extracting.parse import Parse, Word
from language.extracting.pieces import LEAD_IN_LEVEL
from language.extracting.references import Clause
from language.extracting.referents import Referent
from language.extracting.values import Kind, values_in
from language.extracting.wordlist import wordlist

# Without an object these leave open what was joined or left.
HANDOVER_VERBS = wordlist(
    "took takes take taken taking stepped steps resigned resigns retired joined joins left leaves replaced replaces "
    "succeeded succeeds"
)
SHORT_WEEKDAYS = wordlist("mon tue tues wed weds thu thur thurs fri sat sun")
LONGEST_LABEL = 5
LONGEST_OPENING = 20  # In a longer sentence, a name outside the subject is incidental.
FIRM_TOPIC_LIFE, PASSING_TOPIC_LIFE = 30, 6  # In clauses that do not name it.
LIST_LENGTH = 3  # After this many unrelated lines, a document is a list of facts with no topic.

_PERIOD = re.compile(r"\b(?:(?:Q[1-4]|H[12]) )?(?:FY ?)?(?:19|20)\d\d\b|\bQ[1-4]\b")
# Such an email's subject is no noun that its sentences are about, and would make each of them sound like news.
_ANNOUNCES = re.compile(r"[:!?]| [-–] |\b(?:new|chang\w+|please|urgent|today)\b|^\w+ing (?:over|up|on|the)\b", re.I)


@dataclass
class Section:
    level: int
    topic: Referent | None = None
    label: str = ""  # A heading that names nothing but narrows the topic: "Warehouse", "Phase 2".
    period: str = ""
    is_record: bool = False  # Minutes or a report, whose date and author are not the topic's.


def heading_names(mentions: list[Mention], capitalised: set[str]) -> list[Mention]:
    """The names in a heading, where capitals prove nothing."""
    names = []
    for mention in mentions:
        words = list(mention.words)
        while words and (words[-1].lower in DOCUMENT_WORDS or words[-1].tag in ("IN", "CC", "DT")):
            words.pop()
        while words and (words[0].lower in DOCUMENT_WORDS or words[0].tag in ("IN", "CC", "DT")):
            words.pop(0)
        if mention.sort is Sort.PROJECT and len(words) > 2 and not words[1].common:
            words = [word for word in words if word is words[0] or not word.common or word.text in capitalised]
            words = words if words[-1].index - words[0].index < len(words) else words[:2]
        distinctive = any(not word.common or word.text in capitalised for word in words)
        distinctive &= not all(word.lower in SHORT_WEEKDAYS for word in words)
        stands_out = len(words) > 1 and words[0].index > 0 and not mention.name.isupper()
        if words and (distinctive or stands_out or (len(words) > 1 and mention.sort is Sort.PROJECT)):
            offset = mention.words[0].start
            name = mention.name[words[0].start - offset : words[-1].end - offset]
            names.append(Mention(name, tuple(words), mention.sort if words[-1].common else _unsure(mention, words)))
    if len(names) > 1 and names[0].words[-1].index == 0 and names[0].name not in capitalised and _is_whole(names[1]):
        del names[0]  # Any first word has a capital, as in "Walkthrough, Brisa Ward".
    # In "Installer notes, Brisa", the first word only says what kind of notes they are.
    return sorted(names, key=lambda name: name.words[-1].index == 0 and name.words[0].head.lower in DOCUMENT_WORDS)


def _is_whole(name: Mention) -> bool:
    """Whether it names a thing in full, and no mere place, person or part."""
    return len(name.words) > 1 and name.words[-1].common and name.sort not in (Sort.PLACE, Sort.PERSON)


def _unsure(mention: Mention, words: list[Word]) -> Sort:
    """The sort of a name once the heading's other words are cut off."""
    return mention.sort if len(words) == len(mention.words) or mention.sort is Sort.PROJECT else Sort.UNKNOWN


def main_one(referents: list[Referent]) -> Referent | None:
    """Of several things, the likeliest to be what a text is about."""
    return min(referents, key=lambda one: (not one.is_thing, one.sort is Sort.PLACE, one.is_personlike), default=None)


class Topics:
    def __init__(self) -> None:
        self._sections: list[Section] = []
        self._running: Referent | None = None
        self._is_firm = False  # Whether it has been a subject, and was not only named in passing.
        self._silence = 0  # Clauses since it was last named.
        self._unrelated = 0  # Lines in a row that had a subject of their own.
        self._opens_line = True
        self._bystanders: set[str] = set()  # The words of the names of those who wrote or attended.
        self._is_meeting = False

    @property
    def headed(self) -> Referent | None:
        return next((section.topic for section in reversed(self._sections) if section.topic), None)

    @property
    def current(self) -> Referent | None:
        has_faded = self._silence >= (FIRM_TOPIC_LIFE if self._is_firm else PASSING_TOPIC_LIFE)
        return self.headed or (None if has_faded or self._unrelated >= LIST_LENGTH else self._running)

    @property
    def is_record(self) -> bool:
        return any(section.is_record for section in self._sections)

    def leave(self, level: int) -> None:
        self._sections = [section for section in self._sections if section.level < level]

    def enter(self, heading: Parse, level: int, topic: Referent | None) -> None:
        follows_an_item = bool(self._bystanders) and any(section.level >= level for section in self._sections)
        if follows_an_item or (not self._is_firm and level < LEAD_IN_LEVEL):
            self._running = None  # It was named in passing, or under another item of the agenda.
        self.leave(level)
        words = [word for word in heading.words if word.text[0].isalnum() and word.tag not in ("IN", "CC", "DT")]
        section = Section(level, topic, is_record=any(word.lower in DOCUMENT_WORDS for word in words))
        if topic and self.headed and (topic.sort is Sort.PLACE or _is_part(topic)):
            section.topic, section.label = None, topic.text
        elif not topic and len(words) <= LONGEST_LABEL and not section.is_record and not heading.is_clause:
            section.label = _PERIOD.sub("", heading.text).strip(" :,.-–#") if not heading.text[0].isdigit() else ""
        has_day = any(day.day for value in values_in(heading.text) for day in value.days)
        if has_day or (not level and _ANNOUNCES.search(heading.text)):
            section.label = ""
        if not has_day and (period := _PERIOD.search(heading.text)):
            section.period = period[0]
        self._sections.append(section)

    def stand_by(self, names: Iterable[str], at_a_meeting: bool) -> None:
        """Minutes are not about those who speak in them, nor a note about its writer."""
        self._bystanders.update(word for name in names for word in name_key(name).split())
        self._is_meeting |= at_a_meeting

    def _stands_by(self, one: Referent) -> bool:
        is_among_them = self._is_meeting and one.is_personlike and not one.may_be_firm
        return is_among_them or self._bystanders.issuperset(name_key(one.text).split())

    def introduce(self, topic: Referent) -> None:
        self._running, self._is_firm, self._silence, self._unrelated = topic, True, 0, 0

    def follow(self, clause: Clause, speaker: Referent | None) -> None:
        """Let a clause set or shift the topic of a text that has no heading to give one."""
        subject = clause.verb.subject
        named = [
            one for one in clause.places.values() if one is not speaker and one.is_name and not self._stands_by(one)
        ]
        in_subject = [one for one in clause.within(subject) if one in named]
        self._silence += 1
        if self._running and any(self._running.entities == one.entities for one in clause.places.values()):
            self._unrelated = self._silence = 0
            self._is_firm |= bool(in_subject) and in_subject[0].entities == self._running.entities
            if not in_subject or in_subject[0].sort is not Sort.PLACE or self._running.is_name:
                return
        is_short = len(clause.rewrite.parse.words) <= LONGEST_OPENING
        rival = main_one(named if is_short and in_subject and in_subject[0].is_personlike else in_subject)
        modifiers = [clause.places.get(word) for word in subject.having("compound")] if subject else []
        if (
            rival in modifiers
            and rival
            and rival.sort is Sort.PLACE
            and clause.scene.subject
            and clause.scene.subject.text
        ):
            rival = clause.scene.subject  # "The Oslo office", and not Oslo.
        if not self.current:
            # In "The landlord is Acme", and in "I live in Leeds", the name is only a value.
            places = [one for word, one in clause.places.items() if _is_only_where(word, one)]
            values = [*clause.within(clause.verb.child("attr", "agent")), *places]
            rival = rival or main_one([one for one in named if one not in values and is_short])
        elif (
            _leans_on_topic(clause)
            or _points_back(clause)
            or (rival and rival.is_personlike and not self.current.is_personlike)
        ):
            rival = None
        if in_subject and self._running:
            self._unrelated += self._opens_line
        if rival:
            self._running, self._silence, self._is_firm = rival, 0, rival in in_subject or not rival.is_name

    def advance(self, opens_line: bool) -> None:
        """Call before each sentence."""
        self._opens_line = opens_line
        if not opens_line:
            self._unrelated = 0

    def prefix_for(self, clause: Clause) -> tuple[str, Referent | None]:
        """The words to put before a clause, if any, and the topic that they name."""
        topic, text = self.current, clause.rewrite.text
        named = list(clause.places.values())
        if topic and any(topic.entities[0] in one.entities for one in named):
            topic = None
        elif not clause.verb.subject and not self.headed and any(word.first.index == 0 for word in clause.places):
            return "", None  # It resisted parsing, but opens with a name.
        elif any(one.entities for one in clause.within(clause.verb.subject)):
            follows_on = (
                not self._opens_line and not self._silence and len(clause.rewrite.parse.words) <= LONGEST_OPENING
            )
            is_near = (self.headed or follows_on or self.narrowing(text)) and not clause.about_speaker
            has_gap = _lacks_complement(clause) or _points_back(clause) or (is_near and _leans_on_topic(clause))
            if not has_gap or (topic and topic.is_personlike and not topic.may_be_firm):
                return "", None
        words = clause.rewrite.parse.words
        is_self_contained = len(words) > LONGEST_OPENING and not any(word.tag.startswith("PRP") for word in words)
        if is_self_contained and not self.headed and self.narrowing(""):
            return self.narrowing(text), None  # The heading says more of it than the last name that went by.
        return self.context(text, topic), topic

    def context(self, text: str, topic: Referent | None) -> str:
        """The topic, with whatever the headings add that the text does not say."""
        if topic:
            return ", ".join(filter(None, [topic.text, self.narrowing(text)]))
        return self.period(text) if self.current else self.narrowing(text)

    def narrowing(self, text: str) -> str:
        label = next((section.label for section in reversed(self._sections) if section.label or section.topic), "")
        is_said = label.lower().rstrip("s") in text.lower()
        return ", ".join(filter(None, ["" if is_said else label, self.period(text)]))

    def period(self, text: str) -> str:
        """The headings' year or quarter, for a figure that has none of its own."""
        period = next((section.period for section in reversed(self._sections) if section.period), "")
        kinds = {value.kind for value in values_in(text)} if period else set()
        return period if kinds and Kind.DATE not in kinds else ""


def _is_only_where(word: Word, referent: Referent) -> bool:
    """The tagger takes many an invented name for a place, but "for the Aldermoor" does not say where."""
    is_spoken_of = word.dep == "compound" or (referent.the and word.head.lower not in ("in", "to", "from", "near"))
    return referent.sort is Sort.PLACE and not is_spoken_of


def _is_part(topic: Referent) -> bool:
    """Whether it is a name like "Phase 2", which many wholes have."""
    first, _, rest = topic.text.lower().partition(" ")
    return first in GENERIC_WORDS and 0 < len(rest) <= 2


def _has_other_name(clause: Clause) -> bool:
    subject = clause.within(clause.verb.subject)
    return any(
        one not in subject and one.sort is not Sort.PLACE and not one.is_personlike for one in clause.places.values()
    )


def _is_open(clause: Clause, noun: Word) -> bool:
    """Whether nothing says whose role or thing this is."""
    completed = any(child.lower in ("of", "for", "at") or child.dep in ("poss", "relcl") for child in noun.children)
    return not completed and not clause.within(noun) and noun.kind != "time"


def _lacks_complement(clause: Clause) -> bool:
    """As in "Ines took over as lead": of what?"""
    if _has_other_name(clause) or not all(one.sort is not Sort.PLACE for one in clause.within(clause.verb.subject)):
        return False
    words, verb = clause.rewrite.parse.words, clause.verb
    roles = [word for word in words if word.lower in ROLES and word.dep in ("attr", "pobj", "oprd", "dobj")]
    if any(_is_open(clause, role) and role.first.lower not in ("a", "an") for role in roles):
        return True
    thing = verb.child("dobj")
    has_particle = verb.child("prt") or not verb.lower.startswith(("t", "step"))
    return verb.lower in HANDOVER_VERBS and bool(has_particle) and (not thing or bool(clause.within(thing)))


def _points_back(clause: Clause) -> bool:
    """As in "Ines leads it", where the pronoun could not be resolved."""
    is_object = any(word.lower == "it" and word.dep in ("dobj", "pobj") for word in clause.rewrite.parse.words)
    return is_object and bool(re.search(r"\bit\b", clause.rewrite.text))


def _leans_on_topic(clause: Clause) -> bool:
    """As in "Acme supplies the malt": whose?"""
    nouns = [word for word in clause.rewrite.parse.words if word.tag in ("NN", "NNS") and word.dep != "compound"]
    definite = any(noun.first.lower in ("the", "our", "this") and _is_open(clause, noun) for noun in nouns)
    return _lacks_complement(clause) or (definite and not _has_other_name(clause))
