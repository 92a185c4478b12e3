"""A subject, relation and object for a clause, short enough to label a graph."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from language.extracting.parse import AUXILIARY_DEPS, COPULAS, Rewrite, Word

LONGEST_LABEL = 60
OBJECT_DEPS = ("dobj", "attr", "acomp", "oprd", "xcomp", "ccomp")


class Triple(NamedTuple):
    subject: str = ""
    relation: str = ""
    object: str = ""

    def shortened(self) -> "Triple":
        return Triple(*map(_label, self))


def triple_of(rewrite: Rewrite, names: Mapping[Word, str]) -> Triple:
    """`names` holds what each name, or word for the speaker, stands for."""
    verb = rewrite.parse.root
    subject = verb.subject
    if not verb.is_verb:
        return Triple()
    relation, thing = _predicate(rewrite, names, verb)
    if not subject or (subject.tag in ("PRP", "EX") and subject not in names):
        return Triple(subject.text if subject else "", relation, thing)
    if subject in names or subject.child("appos") in names:
        return Triple(_phrase(rewrite, names, subject), relation, thing)
    owner, attribute = _owner_and_attribute(rewrite, names, subject)
    if not owner:
        return Triple(rewrite.phrase(subject), relation, thing)
    return Triple(owner, attribute if relation in COPULAS else f"{attribute} {relation}", thing)


def _phrase(rewrite: Rewrite, names: Mapping[Word, str], noun: Word) -> str:
    """A name alone where the phrase has one at its head, else the whole phrase."""
    named = next((word for word in (noun, *noun.having("appos")) if word in names), None)
    return names[named] if named and not noun.child("conj") else rewrite.phrase(noun)


def _owner_and_attribute(rewrite: Rewrite, names: Mapping[Word, str], subject: Word) -> tuple[str, str]:
    """ "Acme" and "auditor", from "Acme's auditor" or "the auditor of Acme"."""
    for child in subject.children:
        holder = child.child("pobj") if child.dep == "prep" else child if child.dep == "poss" else None
        if holder and any(map(holder.covers, names)):
            rest = [word.text for word in rewrite.parse.phrase(subject) if not child.covers(word) and word.tag != "DT"]
            return _phrase(rewrite, names, holder).removesuffix("'s"), " ".join(rest)
    return "", ""


def _predicate(rewrite: Rewrite, names: Mapping[Word, str], verb: Word) -> tuple[str, str]:
    parts = [word for word in verb.children if word.dep in (*AUXILIARY_DEPS, "neg", "prt") or word.lower == "longer"]

    start, end = min([verb.start, *(word.first.start for word in parts)]), max(word.end for word in (*parts, verb))
    later = [word for word in verb.children if word.start >= end]
    thing = next((word for word in later if word.dep in OBJECT_DEPS), None)
    # "Is allergic to" and "is the CFO of" are relations too.
    if thing and (link := thing.child("prep")) and (target := link.child("pobj")) and link.index > thing.index:
        is_relational = verb.lower in COPULAS and (thing.dep == "acomp" or target in names)
        if is_relational or (verb.lower in ("has", "have", "had") and link.lower == "of"):
            return rewrite.between(start, link.end), _phrase(rewrite, names, target)
    if not thing:
        link = next((word for word in later if word.dep in ("prep", "agent") and word.child("pobj")), None)
        if link and (target := link.child("pobj")):
            return f"{rewrite.between(start, end)} {link.text}", _phrase(rewrite, names, target)
        return rewrite.between(start, end), rewrite.between(end, verb.last.end)
    return rewrite.between(start, end), _phrase(rewrite, names, thing)


def _label(text: str) -> str:
    text = re.sub(r"^(?:[Tt]he|an?|An?) ", "", text.strip(" .,;:!"))
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1].rsplit(" ", 1)[0] + "…"
