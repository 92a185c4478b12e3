"""A subject, relation and object for a clause, short enough to label a graph."""

import re
from typing import NamedTuple

from language.extracting.parse import AUXILIARY_DEPS, COPULAS, Word
from language.extracting.references import Clause

LONGEST_LABEL = 60
OBJECT_DEPS = ("dobj", "attr", "acomp", "oprd", "xcomp", "ccomp")


class Triple(NamedTuple):
    subject: str = ""
    relation: str = ""
    object: str = ""

    def shortened(self) -> "Triple":
        return Triple(*map(_label, self))


def triple_of(clause: Clause, topic: str) -> Triple:
    """`topic` is what the clause's prefix names, if it has one."""
    rewrite, verb = clause.rewrite, clause.verb
    subject = verb.subject
    if not verb.is_verb:
        return Triple(topic, "", rewrite.text if topic else "")
    relation, thing = _predicate(clause, verb)
    if not subject or (subject.tag in ("PRP", "EX") and subject not in clause.places):
        return Triple(topic or (subject.text if subject else ""), relation, thing)
    if subject in clause.places or subject.child("appos") in clause.places:
        return Triple(_phrase(clause, subject), relation, thing)
    owner, attribute = _owner_and_attribute(clause, subject)
    if not (owner or topic):
        return Triple(rewrite.phrase(subject), relation, thing)
    return Triple(owner or topic, attribute if relation in COPULAS else f"{attribute} {relation}", thing)


def _phrase(clause: Clause, noun: Word) -> str:
    """A name alone where the phrase has one at its head, else the whole phrase."""
    named = next((word for word in (noun, *noun.having("appos")) if word in clause.places), None)
    if not named or noun.child("conj"):
        return clause.rewrite.phrase(noun)
    return clause.entities[named][0] if clause.places[named].is_name else clause.places[named].text


def _owner_and_attribute(clause: Clause, subject: Word) -> tuple[str, str]:
    """ "Acme" and "auditor", from "Acme's auditor" or "the auditor of Acme"."""
    words = clause.rewrite.parse.phrase(subject)
    for child in subject.children:
        holder = child.child("pobj") if child.dep == "prep" else child if child.dep == "poss" else None
        if holder and clause.within(holder):
            rest = [word.text for word in words if not child.covers(word) and word.tag != "DT"]
            return _phrase(clause, holder).removesuffix("'s"), " ".join(rest)
    if clause.within(subject):
        return "", ""
    kept = [word for word in words if word.tag not in ("DT", "PRP$") or word.lower == "no"] or words
    text = clause.rewrite.between(kept[0].start, kept[-1].end)
    return "", text[0].lower() + text[1:] if kept[0].common and text[1:2].islower() else text


def _predicate(clause: Clause, verb: Word) -> tuple[str, str]:
    rewrite = clause.rewrite
    parts = [word for word in verb.children if word.dep in (*AUXILIARY_DEPS, "neg", "prt") or word.lower == "longer"]

    start, end = min([verb.start, *(word.first.start for word in parts)]), max(word.end for word in (*parts, verb))
    later = [word for word in verb.children if word.start >= end]
    thing = next((word for word in later if word.dep in OBJECT_DEPS), None)
    # "Is allergic to" and "is the CFO of" are relations too.
    if thing and (link := thing.child("prep")) and (target := link.child("pobj")) and link.index > thing.index:
        is_relational = verb.lower in COPULAS and (thing.dep == "acomp" or target in clause.places)
        if is_relational or (verb.lower in ("has", "have", "had") and link.lower == "of"):
            return rewrite.between(start, link.end), _phrase(clause, target)
    if not thing:
        link = next((word for word in later if word.dep in ("prep", "agent") and word.child("pobj")), None)
        if link and (target := link.child("pobj")):
            return f"{rewrite.between(start, end)} {link.text}", _phrase(clause, target)
        return rewrite.between(start, end), rewrite.between(end, verb.last.end)
    return rewrite.between(start, end), _phrase(clause, thing)


def _label(text: str) -> str:
    text = re.sub(r"^(?:[Tt]he|an?|An?) ", "", text.strip(" .,;:!"))
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1].rsplit(" ", 1)[0] + "…"
