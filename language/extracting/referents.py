"""The things that a document has mentioned so far, and which of them a later word can stand for."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from language.extracting.lexicon import Lexicon
from language.extracting.mentions import Mention
from language.extracting.names import DESIGNATORS, HONORIFICS, is_short_form, name_key
from language.extracting.nouns import DESCRIPTIONS, Sort

HONORIFIC_GENDERS = {"mr": "he", "sir": "he", "mrs": "she", "ms": "she", "miss": "she", "dame": "she"}
CLAUSES_REMEMBERED = 4
MOST_RIVALS = 30  # A word that is part of more names than this picks out none of them.


@dataclass(eq=False)
class Referent:
    """A named thing, or a phrase such as "Anna's sister". With no text it is unnamed, and only blocks others."""

    text: str
    sort: Sort
    entities: tuple[str, ...] = ()
    gender: str = ""
    plural: bool = False
    the: bool = False  # Whether it is written with the article.
    may_be_firm: bool = False  # "Norvik Steel" and "Ines Barr" both end in a word that may be a surname.
    speakers_own: bool = False
    nouns: set[str] = field(default_factory=set)  # What it has been called: "haulier", "lighthouse".

    @property
    def is_name(self) -> bool:
        return self.entities == (self.text,)

    @property
    def is_thing(self) -> bool:
        return self.sort not in (Sort.PERSON, Sort.PLACE, Sort.UNKNOWN)

    @property
    def is_personlike(self) -> bool:
        return self.sort is Sort.PERSON or (self.sort is Sort.UNKNOWN and (" " in self.text or bool(self.gender)))

    @property
    def wording(self) -> str:
        return f"the {self.text}" if self.the else self.text

    def fits(self, noun: str) -> bool:
        """Whether "the <noun>" can mean it."""
        if self.is_name and self.text.lower().endswith(f" {noun}"):
            return True
        wanted = DESCRIPTIONS.get(noun)
        unsorted = self.sort is Sort.UNKNOWN and not self.nouns & DESCRIPTIONS.keys()
        unsorted &= not self.is_personlike or (self.may_be_firm and wanted is Sort.ORGANISATION)
        return noun in self.nouns or (self.is_name and (self.sort is wanted or (wanted is not None and unsorted)))


@dataclass
class Scene:
    """Who and what one clause mentioned."""

    subject: Referent | None = None
    owner: Referent | None = None  # The Acme of "Acme's auditor" as a subject.
    others: list[Referent] = field(default_factory=list)
    has_plural: bool = False

    @property
    def cast(self) -> list[Referent]:
        return list(dict.fromkeys(filter(None, [self.subject, self.owner, *self.others])))


class Referents:
    def __init__(self, lexicon: Lexicon) -> None:
        self.scenes: deque[Scene] = deque(maxlen=CLAUSES_REMEMBERED)
        self._lexicon = lexicon
        self._by_key: dict[str, Referent] = {}
        self._keys_with: defaultdict[str, list[str]] = defaultdict(list)

    def named(self, mention: Mention, with_article: bool = False) -> Referent:
        """The referent of a name, which for a short name is the one earlier full name that it fits."""
        key = name_key(mention.name)
        referent = self._by_key.get(key) or self._fuller(key, mention)
        if not referent:
            referent = self._by_key[key] = Referent(mention.name, mention.sort, (mention.name,), the=with_article)
            words = key.split()
            for word in set(words):
                self._keys_with[word].append(key)
            if mention.sort in (Sort.PERSON, Sort.UNKNOWN):
                referent.gender = self._lexicon.gender(words[0]) if not mention.words[0].common else ""
                referent.may_be_firm = mention.words[-1].common and not referent.gender
            elif len(words) > 1:
                referent.nouns = {word.lower for word in (mention.words[0], mention.words[-1]) if word.common}
            referent.plural = with_article and mention.words[-1].tag == "NNPS"
        if (title := mention.words[0].lower.rstrip(".")) in HONORIFICS:
            referent.sort, referent.gender = Sort.PERSON, HONORIFIC_GENDERS.get(title, referent.gender)
        return referent

    def _fuller(self, key: str, mention: Mention) -> Referent | None:
        keys = self._keys_with.get(key.split()[0], [])
        fitting = [full for full in keys if is_short_form(key, full)] if len(keys) <= MOST_RIVALS else []
        if len(fitting) != 1:
            return None
        full, referent = fitting[0], self._by_key[fitting[0]]
        if full.split()[0] in DESIGNATORS:
            return referent
        # Denver is not the Denver Broncos.
        if mention.sort is Sort.PLACE or (mention.words[-1].kind == "place" and mention.words[-1].known):
            return None
        if mention.words[-1].tag == "NNPS":
            return None  # The Huguenots are more than the French Huguenots.
        if referent.is_personlike:
            gender = HONORIFIC_GENDERS.get(mention.words[0].lower.rstrip("."))
            return None if gender and referent.gender not in ("", gender) else referent
        is_firm = referent.sort is Sort.ORGANISATION and mention.sort is not Sort.PERSON
        return referent if is_firm and full.startswith(key) and not mention.words[0].common else None

    def person(self, gender: str, topic: Referent | None) -> Referent | None:
        """Who "he" or "she" is."""
        for scene in [*reversed(self.scenes), Scene(topic)]:
            people = [one for one in scene.cast if one.sort in (Sort.PERSON, Sort.UNKNOWN) and not one.plural]
            people = [
                one for one in people if one.gender in ("", gender) and (one.is_personlike or one is scene.subject)
            ]
            if scene.subject in people:
                rivals = [one for one in people if one.gender] if not scene.subject.gender else []
                return None if rivals else scene.subject
            if people:
                return _only([one for one in people if one.gender] or people)
        # A gender guessed from a first name gives way when nobody else could be meant.
        everyone = {one for scene in self.scenes for one in scene.cast if one.is_personlike}
        guessed = _only(list(everyone))
        return guessed if guessed and guessed.is_name and guessed.sort is Sort.UNKNOWN else None

    def thing(self, possessive: bool, topic: Referent | None) -> Referent | None:
        """What "it" or "its" is."""
        if not self.scenes:
            return topic if topic and not topic.is_personlike else None
        scene = self.scenes[-1]
        subject, things = scene.subject, [one for one in scene.others if one.is_thing and not one.plural]
        named = [one for one in things if one.entities]
        if (
            scene.owner
            and scene.owner.sort is not Sort.PERSON
            and (scene.owner.may_be_firm or not scene.owner.is_personlike)
        ):
            # After "Acme's budget is 2M", "it" may as well be the budget.
            return scene.owner if possessive or (subject and subject.is_personlike) else None
        if (
            subject
            and not subject.plural
            and (not subject.is_personlike or subject.nouns or (subject.may_be_firm and not named))
        ):
            has_rival = subject.sort is Sort.UNKNOWN and not subject.nouns and bool(named)
            return None if has_rival else subject
        things = things or [one for one in scene.others if one.sort is Sort.UNKNOWN and not one.is_personlike]
        things = things or [one for one in scene.others if one.sort is Sort.UNKNOWN and one.may_be_firm]
        if possessive and not things and subject and subject.sort is Sort.UNKNOWN:
            return subject
        return _only(things or [one for one in scene.others if one.sort is Sort.PLACE and possessive])

    def group(self) -> Referent | None:
        """Who "they" are: a plural subject, or an organisation when nothing else is plural."""
        if not self.scenes:
            return None
        scene = self.scenes[-1]
        for one in (scene.subject, scene.owner):
            if one and one.plural:
                return one
        firms = [one for one in scene.cast if one.fits("company")]
        return None if scene.has_plural else _only(firms)

    def described(self, noun: str, topic: Referent | None, headed: bool) -> Referent | None:
        """What "the company" or "the lighthouse" is. `headed` tells that a heading named the topic."""
        subjects = [scene.subject for scene in reversed(self.scenes) if scene.subject and scene.subject.fits(noun)]
        if topic and topic.fits(noun):
            if not subjects or subjects[0] is topic or noun in topic.nouns - subjects[0].nouns:
                return topic
            return topic if headed and subjects[0].sort is Sort.UNKNOWN else None
        if subjects:
            return subjects[0]
        recent = {one for scene in list(self.scenes)[-2:] for one in scene.cast}
        return _only([one for one in recent if one.fits(noun) and (one.sort is not Sort.UNKNOWN or noun in one.nouns)])


def _only(referents: list[Referent]) -> Referent | None:
    return referents[0] if len(referents) == 1 else None
