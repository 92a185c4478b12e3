"""Putting names in place of "I", "she", "it", "the company" and short names. In doubt a word is left as it is."""

from dataclasses import dataclass, field

from language.extracting.clauses import REPORTING_VERBS
from language.extracting.grammar import agree, possessive
from language.extracting.mentions import Mention
from language.extracting.names import name_key
from language.extracting.nouns import DESCRIPTIONS, NAME_NOUNS, RELATIVES, ROLES, Sort
from language.extracting.parse import COPULAS, Parse, Rewrite, Word
from language.extracting.referents import Referent, Referents, Scene
from language.extracting.wordlist import wordlist

SINGULAR_FIRST = wordlist("i me my mine")
PLURAL_FIRST = wordlist("we us our ours")
THIRD_PERSON = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she"}
THIRD_PERSON |= {"it": "it", "its": "it", "they": "they", "their": "they"}
POSSESSIVES = wordlist("my mine our ours his its their")
# With these, "it" stands for nothing.
EMPTY_IT = wordlist(
    """rain rains rained raining snow snows snowed snowing seems seemed appears appeared turns turned depends time
    sunny cloudy windy cold hot late early surprise shock pity shame mistake pleasure relief"""
)
ABOUT = wordlist("about regarding concerning re")
OWNING_VERBS = wordlist("have own got bought adopted drive")
LONGEST_PHRASE, LONGEST_NAMELESS = 7, 4


@dataclass
class Voice:
    """Who is speaking, and of what."""

    speaker: Referent | None
    topic: Referent | None
    headed: bool  # Whether a heading named the topic.
    in_letter: bool = False  # There "we" is the writer's firm, and not the writer.


@dataclass
class Clause:
    rewrite: Rewrite
    scene: Scene = field(default_factory=Scene)
    places: dict[Word, Referent] = field(default_factory=dict)  # What each name or resolved word stands for.
    entities: dict[Word, tuple[str, ...]] = field(default_factory=dict)
    about_speaker: bool = False
    is_ours: bool = False  # Whether a "we" or an "our" was left as it is.

    @property
    def verb(self) -> Word:
        """The verb of the claim itself, which in "I think X is late" is not the main one."""
        root = self.rewrite.parse.root
        reported = root.child("ccomp") if root.lower in REPORTING_VERBS else None
        return reported if reported and reported.subject else root

    def within(self, phrase: Word | None) -> list[Referent]:
        return [one for word, one in self.places.items() if phrase and phrase.covers(word)]


def resolve(parse: Parse, mentions: list[Mention], referents: Referents, voice: Voice) -> Clause:
    """Rewrite one clause, and add it to what later clauses may refer to."""
    clause = Clause(Rewrite(parse))
    starts = {mention.words[0]: mention for mention in mentions}
    inside = {word for mention in mentions for word in mention.words}
    for word in parse.words:
        if word in starts:
            _name(clause, starts[word], referents)
        elif word in inside or parse.is_quoted(word):
            continue
        elif word.lower in SINGULAR_FIRST | PLURAL_FIRST | {"myself"}:
            _first_person(clause, word, voice)
        elif word.lower in THIRD_PERSON:
            _third_person(clause, word, referents, voice)
        elif word.lower in ("the", "this") and (noun := parse.after(word)) and noun not in inside:
            _description(clause, word, noun, referents, voice)
    _learn_nouns(clause)
    clause.scene = _scene(clause, voice)
    referents.scenes.append(clause.scene)
    return clause


def _put(clause: Clause, first: Word, last: Word, referent: Referent, owning: bool = False) -> None:
    clause.rewrite.replace(first, last, possessive(referent.wording) if owning else referent.wording)
    if first.index == 0 and referent.is_name and not referent.the:
        clause.rewrite.edits[first.start] = (last.end, possessive(referent.text) if owning else referent.text)
    clause.places[last], clause.entities[last] = referent, referent.entities


def _name(clause: Clause, mention: Mention, referents: Referents) -> None:
    parse, first, head = clause.rewrite.parse, mention.words[0], mention.head
    with_article = parse.before(first) == "the" and head.dep not in ("compound", "nmod", "amod")
    referent = referents.named(mention, with_article)
    is_short = len(name_key(mention.name)) < len(name_key(referent.text))
    # Not in "the Falcon project", nor where the sentence gives the full name or is about the short one.
    keeps = referent.text in parse.text or parse.is_quoted(first) or parse.before(first) in ("as", "called", "named")
    repeats = head.dep == "compound" and head.head.lower in name_key(referent.text).split()
    expands = is_short and not keeps and not repeats
    if expands:
        clause.rewrite.replace(first, mention.words[-1], referent.text)
    clause.places[head], clause.entities[head] = referent, (referent.text if expands else mention.name,)


def _first_person(clause: Clause, word: Word, voice: Voice) -> None:
    is_numeral = word.text == "I" and word.index > 0 and word.tag != "PRP"
    if not voice.speaker or is_numeral or word.text == "US" or (word.lower == "mine" and word.tag != "PRP"):
        return
    if word.lower == "myself":
        clause.rewrite.replace(word, word, "themselves")
        return
    is_about_a_body = voice.topic and voice.topic.fits("company") | voice.topic.fits("project")
    if word.lower in PLURAL_FIRST and (is_about_a_body or voice.in_letter):
        clause.is_ours = True
        return
    if word.lower == "my" and (subject := clause.verb.subject) and subject.lower == "i" and subject.index < word.index:
        clause.rewrite.replace(word, word, "their")
        return
    _put(clause, word, word, voice.speaker, word.lower in POSSESSIVES)
    is_paired = clause.rewrite.parse.before(word) == "and" and word.dep == "conj"
    if word.lower in ("i", "we"):
        agree(clause.rewrite, word, to_singular=not is_paired)
    clause.about_speaker |= clause.verb.covers(word)


def _third_person(clause: Clause, word: Word, referents: Referents, voice: Voice) -> None:
    family = THIRD_PERSON[word.lower]
    owning = word.lower in POSSESSIVES or word.tag == "PRP$"
    if _is_bound_here(clause, word, family, voice) or (word.lower == "it" and _is_empty_it(word)):
        return
    if family == "it":
        referent = referents.thing(owning, voice.topic)
    else:
        referent = referents.group() if family == "they" else referents.person(family, voice.topic)
    if not referent or not referent.text or referent in clause.places.values():
        return
    if family in ("he", "she"):
        referent.sort, referent.gender = Sort.PERSON, family
    elif referent.sort is Sort.UNKNOWN and family == "it":
        referent.gender = ""
        referent.sort = Sort.ORGANISATION if " " in referent.text else Sort.UNKNOWN
    _put(clause, word, word, referent, owning)
    if word.dep.startswith("nsubj"):
        agree(clause.rewrite, word, to_singular=family == "they" and not referent.plural)
        clause.about_speaker |= referent.speakers_own


def _is_bound_here(clause: Clause, word: Word, family: str, voice: Voice) -> bool:
    """Whether the clause itself may hold what the pronoun stands for, as in "Acme moved its office"."""
    parse = clause.rewrite.parse
    subject = parse.root.subject
    if subject and subject.first.index > word.index:
        return subject.tag != "PRP" or THIRD_PERSON.get(subject.lower) == family
    earlier = [other for other in parse.words[: word.index] if other.kind != "time"]
    if word is subject and word.lower == "it" and parse.before(word) == ",":
        # In "Opened to traffic in 1826, it is", the nouns of the opening phrase are not what it means.
        return any(other.dep.startswith("nsubj") or other.tag == "NNP" for other in earlier)
    if family in ("it", "they"):
        return any(other.is_noun or THIRD_PERSON.get(other.lower) == family for other in earlier)
    is_object = word.tag == "PRP" and parse.root in (word.head, word.head.head) and word.dep in ("dobj", "pobj")
    if is_object and all(subject and subject.covers(other) for other in clause.places):
        return False  # In "Ann reports to her", it cannot be Ann.
    people = [one for one in clause.places.values() if one is not voice.speaker and not one.is_thing]
    unnamed = any(other.lower in ROLES or other.lower in RELATIVES for other in earlier)
    return unnamed or any(one.sort is not Sort.PLACE for one in people)


def _is_empty_it(word: Word) -> bool:
    verb = word.head
    if not word.dep.startswith("nsubj"):
        return True  # As an object it too often means a whole event.
    predicate = verb.child("acomp", "attr")
    if verb.lower in EMPTY_IT or (predicate and predicate.lower in EMPTY_IT) or verb.child("ccomp"):
        return True
    if verb.lower in COPULAS or verb.lower in ("takes", "took"):
        is_cleft = predicate is not None and predicate.tag == "NNP" and predicate.child("relcl") is not None
        return bool(verb.child("xcomp", "advcl")) or is_cleft
    return False


def _description(clause: Clause, article: Word, noun: Word, referents: Referents, voice: Voice) -> None:
    is_bare = article.head is noun and all(
        child.dep in ("det", "case", "punct", "cc", "conj") for child in noun.children
    )
    if noun.lower in DESCRIPTIONS and article.head is noun and noun.dep in ("dobj", "pobj"):
        is_bare = not any(child.lower == "of" or child.dep in ("appos", "relcl", "acl") for child in noun.children)
    if not is_bare or noun.tag != "NN" or noun.dep == "attr" or noun.lower in ROLES:
        return
    referent = referents.described(noun.lower, voice.topic, voice.headed)
    if referent and referent.text and referent not in clause.places.values():
        referent.nouns.add(noun.lower)
        referent.sort = Sort.THING if referent.is_personlike else referent.sort
        _put(clause, article, noun, referent)


def _learn_nouns(clause: Clause) -> None:
    """Remember what a name was called: "Acme is a haulier", "my brother Tom", "the trawler Petrel"."""
    for word, referent in clause.places.items():
        said = word.head.child("attr") if word.dep == "nsubj" and word.head.lower in COPULAS else None
        before = [child for child in word.having("compound", "nmod") if child.text.islower() or child.index == 0]
        called = [said, *before[-1:], word.child("appos"), word.head if word.dep == "appos" else None]
        for noun in (noun.lower for noun in called if noun and noun.tag == "NN" and referent.is_name):
            if noun in ROLES or noun in RELATIVES:
                if referent.sort is Sort.UNKNOWN and noun not in ("auditor", "supplier", "landlord", "tenant", "owner"):
                    referent.sort = Sort.PERSON
                referent.gender = RELATIVES.get(noun) or referent.gender
            elif referent.sort is not Sort.PERSON:
                referent.nouns.add(noun)
                referent.sort = NAME_NOUNS.get(noun, referent.sort)


def _scene(clause: Clause, voice: Voice) -> Scene:
    parse, subject = clause.rewrite.parse, clause.verb.subject
    scene = Scene(has_plural=any(word.tag == "NNS" and word.kind != "time" for word in parse.words))
    if subject and subject.dep != "expl":
        scene.owner = _owner(clause, subject, voice)
        named = None if subject.child("conj") and subject.tag != "PRP" else _named(clause, subject)
        # After "The CFO is Dov Rasmark", "he" is better put as the name than as the role.
        holder = clause.verb.child("attr") if not named and clause.verb.lower in COPULAS else None
        if (
            holder
            and holder in clause.places
            and clause.places[holder].is_personlike
            and (scene.owner or subject.lower in ROLES)
        ):
            named = clause.places[holder]
        scene.subject = named or _phrase(clause, subject, voice)
        if named and subject.tag in ("NNP", "NNPS") and clause.verb.lower in ("is", "are", "was", "were"):
            named.plural = clause.verb.lower in ("are", "were")
    for word, referent in clause.places.items():
        if not (subject and subject.covers(word) and not (scene.subject and scene.subject.sort is Sort.PERSON)):
            modifies = word.dep == "compound" and word.head.tag == "NN" and word.head not in clause.places
            scene.others.append(_phrase(clause, word.head, voice) if modifies else referent)
    if thing := clause.verb.child("dobj"):
        scene.others += _unnamed_object(clause, thing, scene.subject is voice.speaker, voice)
    if matter := _matter(clause):
        scene.subject = matter
    # Nobody says "she" or "it" of themselves.
    scene.others = [one for one in scene.others if one is not voice.speaker]
    scene.subject, scene.owner = (None if one is voice.speaker else one for one in (scene.subject, scene.owner))
    return scene


def _matter(clause: Clause) -> Referent | None:
    """The nameless thing that a letter says it is about: "I am writing about the roof repair"."""
    subject = clause.verb.subject
    if subject and subject.lower not in ("i", "we", "you", "this"):
        return None
    for word in clause.rewrite.parse.words:
        noun = word.child("pobj") if word.lower in ABOUT else None
        if noun and noun.tag == "NN" and noun.first.lower == "the" and not clause.within(noun):
            words = clause.rewrite.parse.phrase(noun)
            if len(words) <= LONGEST_PHRASE and noun.lower not in ROLES:
                text = clause.rewrite.phrase(noun).partition(" ")[2]
                return Referent(text, Sort.THING, the=True, nouns={noun.lower})
    return None


def _owner(clause: Clause, noun: Word, voice: Voice) -> Referent | None:
    """The Acme of "Acme's auditor" or "the auditor of Acme"."""
    links = [word.child("pobj") for word in noun.having("prep") if word.lower in ("of", "for")]
    for word in filter(None, [noun.child("poss"), *links]):
        if noun not in clause.places and clause.within(word):
            return _named(clause, word) or _phrase(clause, word, voice)
    return None


def _named(clause: Clause, noun: Word) -> Referent | None:
    return next((clause.places[word] for word in (noun, *noun.having("appos")) if word in clause.places), None)


def _unnamed_object(clause: Clause, noun: Word, of_speaker: bool, voice: Voice) -> list[Referent]:
    if noun.tag != "NN" or _named(clause, noun) or any(word.dep == "compound" for word in clause.places):
        return []
    referent = _phrase(clause, noun, voice)
    if of_speaker and voice.speaker and clause.verb.lower in OWNING_VERBS and noun.first.lower in ("a", "an"):
        referent.text, referent.entities = f"{possessive(voice.speaker.text)} {noun.text}", voice.speaker.entities
        referent.speakers_own = True
    return [referent] if referent.text or not clause.within(clause.verb.child("prep")) else []


def _phrase(clause: Clause, noun: Word, voice: Voice) -> Referent:
    """A noun phrase as a referent. Only a short one is worth repeating: one with a name in it, or a subject."""
    inner = [one for one in clause.within(noun) if one.entities]
    is_person = noun.lower in ROLES or noun.lower in RELATIVES or noun.lower in ("he", "she", "i", "we", "you")
    plural = noun.tag in ("NNS", "NNPS") or noun.child("conj") is not None or noun.lower == "they"
    referent = Referent(
        "", Sort.PERSON if is_person else Sort.THING, gender=RELATIVES.get(noun.lower, ""), plural=plural
    )
    words = clause.rewrite.parse.phrase(noun)
    is_definite_subject = noun.dep.startswith("nsubj") and words[0].lower == "the" and not (is_person or plural)
    is_worth_repeating = len(words) <= (LONGEST_PHRASE if inner else LONGEST_NAMELESS if is_definite_subject else 0)
    if is_worth_repeating and not any(word.is_verb or word.text == "," for word in words):
        text = clause.rewrite.phrase(noun)
        referent.the = words[0].lower in ("the", "a", "an") and text.lower().startswith(words[0].lower + " ")
        referent.text = text.partition(" ")[2] if referent.the else text
        referent.entities = tuple(name for one in inner for name in one.entities)
        referent.speakers_own = voice.speaker in inner
        referent.nouns = set() if is_person or plural else {noun.lower}
    return referent
