"""Finding the facts that bear on a question: by meaning, by words and through the graph, then reranked."""

from dataclasses import dataclass
from itertools import chain, repeat

from django.db.models import Q

from language.answering.question import Question
from language.assembly import Engine
from language.extracting.names import name_key
from memory.models import Entity
from memory.recalling.view import View
from memory.shapes import FactOut

NEAREST = 20
LONG_FACT_WORDS = 22
# Among short facts, one much further than the nearest seldom wins the reranking, which is most of a search's cost.
ALWAYS_RERANKED, RERANKED_WITHIN = 4, 0.25
ENTITIES_FOLLOWED = 3
FACTS_PER_ENTITY = 3
MENTIONS_SCANNED = 500
# A fact is relevant at all when it reaches both this floor and this share of the best fact's relevance.
RELEVANCE_FLOOR = 0.04
RELEVANCE_SHARE = 0.25


@dataclass
class Hit:
    fact: FactOut
    relevance: float

    def rank(self, influence: float) -> float:
        return (1 - influence) * self.relevance + influence * self.fact.weight


def is_long(fact: FactOut) -> bool:
    return len(fact.text.split()) > LONG_FACT_WORDS


def retrieve(view: View, engine: Engine, question: Question, count: int, influence: float) -> list[Hit]:
    """The facts that are relevant at all, the most relevant first."""
    with view.index() as index:
        nearest = [pk for pk, _ in index.nearest(question.text, question.vector, view.believed, max(count, NEAREST))]
    entities = [*_entities_named(view, question), *_entities_to_follow(nearest[:2], influence)]
    neighbours = [pk for entity in entities for pk in facts_about(view, question, entity, FACTS_PER_ENTITY)]
    facts = view.facts([*nearest, *neighbours])
    with view.index() as index:
        closeness = index.closeness(question.text, question.vector, [fact.id for fact in facts])
    near = sorted(zip(facts, closeness, strict=True), key=lambda pair: -pair[1])
    reranks_all = question.asks_for_a_list or any(is_long(fact) for fact, _ in near[:ALWAYS_RERANKED])
    contenders = [
        fact.text
        for at, (fact, each) in enumerate(near)
        if reranks_all or at < ALWAYS_RERANKED or each >= near[0][1] - RERANKED_WITHIN
    ]
    scores = chain(engine.ranker.relevance(question.text, contenders), repeat(0.0))
    hits = [Hit(fact, (max(each, 0) + score) / 2) for (fact, each), score in zip(near, scores, strict=False)]
    hits.sort(key=lambda hit: -hit.relevance)
    return [hit for hit in hits if hit.relevance >= max(RELEVANCE_FLOOR, RELEVANCE_SHARE * hits[0].relevance)]


def facts_about(view: View, question: Question, entity: int, count: int) -> list[int]:
    """The believed facts of an entity that are nearest to the question."""
    mentions = view.visible.mentions.filter(entity=entity).order_by("-belief").values_list("belief", flat=True)
    return nearest_of(view, question, list(mentions[:MENTIONS_SCANNED]), count)


def nearest_of(view: View, question: Question, ids: list[int], count: int) -> list[int]:
    with view.index() as index:
        ids = index.in_states(ids, view.believed)
        closeness = index.closeness(question.text, question.vector, ids)
    return [pk for _, pk in sorted(zip(closeness, ids, strict=True), reverse=True)[:count]]


def _entities_named(view: View, question: Question) -> list[int]:
    keys = [name_key(name) for name in question.names]
    named = view.visible.entities.filter(Q(key__in=keys) | Q(initials__in=[key for key in keys if len(key) > 2]))
    return [entity.current.pk for entity in named[:ENTITIES_FOLLOWED]]


def _entities_to_follow(facts: list[int], influence: float) -> list[int]:
    """Those of the nearest facts. Where ratings count, the better rated are followed first."""
    entities = Entity.objects.filter(mentions__belief__in=facts).distinct()
    ordered = entities.order_by("-weight", "pk") if influence else entities.order_by("pk")
    return list(ordered.values_list("pk", flat=True)[:ENTITIES_FOLLOWED])
