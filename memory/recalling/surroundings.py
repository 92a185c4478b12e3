"""The facts that stand around a fact in its document, which often say what it is about."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q

from memory.models import Claim
from memory.recalling.view import View
from memory.shapes import FactOut

REACH = 6  # Claims on either side.
MOST_WORDS = 130
SECTIONS = 5
# What comes before a sentence explains it more often than what follows, so what follows counts as further.
FORWARD_COST = 1.6

Section = list[tuple[FactOut, str]]
"""Believed facts of one document in its order, each with the words that its claim there has."""


def sections_around(view: View, facts: Sequence[FactOut], least: int = 2) -> list[Section]:
    """Around the facts, which come best first. A section of fewer than `least` facts is left out."""
    standing = {claim.id: rank for rank, fact in enumerate(facts) for claim in fact.passages if claim.stands}
    places = Claim.objects.filter(pk__in=standing).values_list("pk", "document", "position")
    centres: list[tuple[int, int]] = []
    for _, document, position in sorted(places, key=lambda place: (standing[place[0]], -place[0])):
        if not any(document == other and abs(position - at) <= REACH for other, at in centres):
            centres.append((document, position))
    near = Q(pk=None)
    for document, position in (centres := centres[:SECTIONS]):
        near |= Q(document=document, position__range=(position - REACH, position + REACH))
    rows = list(Claim.objects.filter(near).exclude(fact=None).values_list("document", "position", "fact", "text"))
    believed = {fact.id: fact for fact in view.facts(row[2] for row in rows)}
    unread: dict[int, dict[int, tuple[FactOut, str]]] = defaultdict(dict)
    for document, position, fact, text in rows:
        if fact in believed:
            unread[document][position] = believed[fact], text
    sections = [_take(unread[document], position) for document, position in centres]
    return [section for section in sections if len(section) >= least]


def _take(unread: dict[int, tuple[FactOut, str]], centre: int) -> Section:
    within = [position for position in unread if abs(position - centre) <= REACH]
    taken: dict[int, tuple[FactOut, str]] = {}
    words = 0
    for position in sorted(within, key=lambda at: max(centre - at, FORWARD_COST * (at - centre))):
        words += len(unread[position][1].split())
        if taken and words > MOST_WORDS:
            break
        taken[position] = unread.pop(position)
    return [taken[position] for position in sorted(taken)]
