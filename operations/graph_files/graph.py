"""A dataset's graph, and its GraphML."""

import io
import re
from collections import defaultdict
from typing import Any

import networkx as nx

from memory.access.visibility import Visible
from memory.models import ERASED, Edge, Mention, State
from memory.models.snapshot import snapshot

BELIEF_FIELDS = ("kind", "state", "disputed", "weight", "importance", "confidence", "subject", "relation", "object")
EDGE_FIELDS = ("kind", "status", "reason", "confidence", "judged_by", "weight", "critical")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graph_of(visible: Visible) -> nx.MultiDiGraph:
    """What the graph page draws, uncapped: no forgotten or erased belief, and no void edge."""
    dataset = visible.dataset
    with snapshot():
        revision = dataset.revisions.values_list("number", flat=True).first() or 0
        graph = nx.MultiDiGraph(dataset=dataset.name, revision=revision)
        sources = _sources(visible)
        drawn = visible.beliefs.exclude(state=State.FORGOTTEN).exclude(text=ERASED).order_by("pk")
        for row in drawn.values("pk", "text", *BELIEF_FIELDS):
            pk = row.pop("pk")
            graph.add_node(f"belief-{pk}", label=row.pop("text"), **row, sources="\n".join(sources[pk]))
        entities = {each.pk: each for each in visible.seen(visible.entities)}
        for mention in Mention.objects.filter(belief__in=drawn).order_by("pk"):
            entity, key = entities[mention.entity_id], f"entity-{mention.entity_id}"
            aliases = "\n".join(entity.aliases)
            graph.add_node(key, label=entity.name, kind="entity", weight=entity.weight, aliases=aliases)
            graph.add_edge(f"belief-{mention.belief_id}", key, f"mention-{mention.pk}", kind="mentions")
        edges = visible.edges.exclude(status=Edge.Status.VOID).filter(source__in=drawn, target__in=drawn)
        for edge in edges.order_by("pk").values("pk", "source", "target", *EDGE_FIELDS):
            ends = f"belief-{edge.pop('source')}", f"belief-{edge.pop('target')}"
            graph.add_edge(*ends, f"edge-{edge.pop('pk')}", **edge)
    return graph


def as_graphml(graph: nx.MultiDiGraph) -> bytes:
    """XML cannot hold control characters, so they become spaces."""
    graph = graph.copy()
    for *_, fields in (*graph.nodes(data=True), *graph.edges(data=True)):
        fields.update({name: _storable(value) for name, value in fields.items()})
    file = io.BytesIO()
    nx.write_graphml(graph, file)
    return file.getvalue()


def _storable(value: Any) -> Any:
    return _NOT_IN_XML.sub(" ", value) if isinstance(value, str) else value


def _sources(visible: Visible) -> dict[int, list[str]]:
    """Those that stand or, for a fact with none left, those that it had."""
    documents = visible.documents.filter(erased=False).defer("text").in_bulk()
    stating = defaultdict(list)
    for fact, pk in visible.claims.order_by("pk").values_list("fact", "document"):
        if pk in documents:
            stating[fact].append(documents[pk])
    sources: dict[int, list[str]] = defaultdict(list)
    for fact, found in stating.items():
        sources[fact] = list(dict.fromkeys(each.label for each in [one for one in found if one.stands] or found))
    return sources
