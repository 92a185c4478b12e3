"""The part of a dataset that the graph draws."""

from datetime import datetime
from typing import Annotated, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from memory.access.visibility import Visible
from memory.api.common import DATASET, Naming, visible_for
from memory.api.facts import EntityOut
from memory.auditing import administration
from memory.auditing.neighbourhood import Neighbourhood
from memory.auditing.past import revision_at
from memory.models import Edge, Kind, Role, State
from memory.shapes import FactOut, facts_out, shape

router = Router(tags=["graph"])

NodeKey = Annotated[str, Field(pattern=r"^(belief|entity)-[0-9]{1,18}$")]
UNDRAWN = "How many of the beliefs joined to it are not in this reply. 0 with `as_of`."


class Wanted(Schema):
    limit: int = Field(120, ge=0, le=500, description="How many of the latest beliefs, and those joined to them.")
    belief: list[int] = Field([], max_length=200, description="Included however old they are.")
    entity: list[int] = Field([], max_length=200, description="Included even if no belief in the reply mentions them.")
    expand: list[NodeKey] = Field(
        [], max_length=40, description="Such as entity-7 or belief-12. Each adds a dozen neighbours, and may repeat."
    )
    hide: list[Kind | State | Literal["disputed"]] = Field([], description="Passed over among the latest.")
    as_of: int | None = Field(None, description="A revision's number.")


class DrawnBelief(FactOut):
    investigation_id: int | None
    undrawn: int = Field(description=UNDRAWN)


class DrawnEntity(EntityOut):
    undrawn: int = Field(description=UNDRAWN)


class DrawnInvestigation(Schema):
    id: int
    question: str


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


class DrawnRevision(Schema):
    number: int
    cause: str
    actor: str
    source: str | None
    created_at: datetime


class GraphOut(Schema):
    revision: int = Field(description="The dataset's latest.")
    shows: DrawnRevision | None = Field(description="The revision that is drawn. Null before the first.")
    belief_count: int
    beliefs: list[DrawnBelief]
    entities: list[DrawnEntity]
    investigations: list[DrawnInvestigation]
    mentions: list[MentionOut]
    edges: list[EdgeOut]
    forgotten: list[int] = Field(description="Up to 500 conclusions that have left the graph.")


@router.get(f"{DATASET}/graph", response=GraphOut)
def get_graph(request: HttpRequest, name: str, wanted: Query[Wanted], naming: Query[Naming]) -> GraphOut:
    """The beliefs named, those that changed last, and what they are joined to. Follow the socket from `revision`."""
    visible = visible_for(request, name, Role.READER, naming)
    dataset = visible.dataset
    as_of = None if wanted.as_of is None else revision_at(dataset, wanted.as_of, "as_of")
    drawn = Neighbourhood(visible, as_of)
    drawn.add_latest(wanted.limit, wanted.hide)
    entity_ids = set(_storable(wanted.entity))
    for kind, pk in (key.split("-") for key in wanted.expand):
        if kind == "belief":
            drawn.expand_belief(int(pk))
        else:
            drawn.expand_entity(int(pk))
            entity_ids.add(int(pk))
    drawn.add_named(_storable(wanted.belief))  # Last, so that naming a belief never pushes another out.

    beliefs, mentions = drawn.beliefs(), drawn.mentions()
    entity_ids |= {mention.entity_id for mention in mentions}
    of_beliefs, of_entities = drawn.undrawn_of_beliefs(), drawn.undrawn_of_entities(entity_ids)
    investigations = {belief.pk: belief.investigation_id for belief in beliefs}
    # A merged entity's own names may come from a withdrawn document. Its facts are drawn with the one that stays.
    unmerged = {} if visible.is_analyst else {"merged_into": None}
    return GraphOut(
        revision=dataset.revision,
        shows=_revision_out(visible, dataset.revision if as_of is None else as_of),
        belief_count=drawn.belief_count(),
        beliefs=[
            DrawnBelief(**dict(fact), investigation_id=investigations[fact.id], undrawn=of_beliefs[fact.id])
            for fact in facts_out(beliefs, drawn.rewind)
        ],
        entities=[
            shape(DrawnEntity, entity, undrawn=of_entities[entity.pk])
            for entity in visible.seen(visible.entities.filter(pk__in=entity_ids, **unmerged).order_by("pk"))
        ],
        investigations=[
            shape(DrawnInvestigation, each)
            for each in dataset.investigations.filter(pk__in=set(filter(None, investigations.values()))).order_by("pk")
        ],
        mentions=[shape(MentionOut, mention) for mention in mentions],
        edges=[shape(EdgeOut, edge) for edge in drawn.edges()],
        forgotten=drawn.forgotten(),
    )


def _storable(ids: list[int]) -> list[int]:
    return [pk for pk in ids if 0 < pk < 2**63]


def _revision_out(visible: Visible, number: int) -> DrawnRevision | None:
    revisions = visible.dataset.revisions.select_related("document").defer(
        "changes", "document__text", "document__blocks"
    )
    if found := revisions.filter(number=number).first():
        if found.cause in administration.CAUSES and not visible.is_analyst:
            found.actor = ""
        return shape(
            DrawnRevision,
            found,
            source=found.document.label if found.document and visible.seen([found.document]) else None,
        )
    return None
