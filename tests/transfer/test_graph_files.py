import networkx as nx
import pytest

from memory.models import Belief
from tests.transfer.test_round_trip import RELEASED, move_to

pytestmark = pytest.mark.scripted


def test_graphml_holds_the_graph_whatever_its_facts_say(owner):
    move_to(owner, RELEASED, "heron")
    low, high = (f"belief-{owner.fact(amount)['id']}" for amount in ("2 million", "5 million"))
    Belief.objects.filter(text__contains="Lena").update(text="<b>Lena</b> & \x07 ]]> 東京")
    response = owner.teammate("reader").request("GET", "/graph.graphml")
    graph = nx.parse_graphml(response.content, force_multigraph=True)
    assert (graph.nodes[low]["disputed"], graph.nodes[low]["weight"], graph.nodes[low]["sources"]) == (
        True,
        0.45,
        "Plan",
    )
    assert [edge["kind"] for edge in graph[high][low].values()] == ["contradicts"]
    assert [graph.nodes[key]["label"] for key in graph[low]] == ["Project Heron"]
    labels = [label for _, label in graph.nodes(data="label")]
    assert "<b>Lena</b> &   ]]> 東京" in labels
    assert "[erased]" not in labels
