"""The part of a dataset that the graph draws."""

from django.db.models import Q
from django.http import HttpRequest
from ninja import Query, Router, Schema

from memory.api.common import DATASET, dataset_for
from memory.api.facts import EntityOut
from memory.models import ERASED, Edge, Entity, Mention, Role, State
from memory.shapes import FactOut, facts_out, shape

router = Router(tags=["graph"])


class MentionOut(Schema):
    belief_id: int
    entity_id: int
    is_subject: bool


class EdgeOut(Schema):
    id: int
    kind: Edge.Kind
    status: Edge.Status
    source_id: int
    target_id: int
    conflict_id: int | None
    reason: str
    confidence: float
    judged_by: str
    weight: float
    critical: bool


class GraphOut(Schema):
    revision: int
    belief_count: int
    beliefs: list[FactOut]
    entities: list[EntityOut]
    mentions: list[MentionOut]
    edges: list[EdgeOut]


@router.get(f"{DATASET}/graph", response=GraphOut)
def get_graph(
    request: HttpRequest,
    name: str,
    limit: int = Query(120, ge=1, le=500),  # type: ignore[type-arg]
    belief: list[int] = Query([], max_length=200),  # type: ignore[type-arg]  # noqa: B008
) -> GraphOut:
    """The beliefs named, those that changed last, and what they clash with. Follow the socket from `revision`."""
    dataset = dataset_for(request, name, Role.READER)
    drawn = dataset.beliefs.exclude(state=State.FORGOTTEN).exclude(text=ERASED).defer("vector")
    edges = dataset.edges.exclude(status=Edge.Status.VOID).exclude(source=None)
    named = [pk for pk in belief if 0 < pk < 2**63]
    chosen = [*named, *drawn.order_by("-revision", "-pk").values_list("pk", flat=True)[:limit]]
    first = chosen[: limit // 2 + len(named)]
    joined = edges.filter(Q(source__in=first) | Q(target__in=first)).values_list("source", "target")[:limit]
    wanted = list(dict.fromkeys([*first, *(end for pair in joined for end in pair), *chosen]))
    beliefs = list(drawn.filter(pk__in=wanted[: max(limit, len(named))]).order_by("pk"))
    mentions = Mention.objects.filter(belief__in=beliefs)
    entities = Entity.objects.filter(pk__in=mentions.values("entity")).order_by("pk")
    between = edges.filter(source__in=beliefs, target__in=beliefs).order_by("pk")
    return GraphOut(
        revision=dataset.revision,
        belief_count=drawn.count(),
        beliefs=facts_out(beliefs),
        entities=[shape(EntityOut, entity) for entity in entities],
        mentions=[shape(MentionOut, mention) for mention in mentions],
        edges=[shape(EdgeOut, edge) for edge in between],
    )
