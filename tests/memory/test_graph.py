"""Which part of a dataset is drawn, now and at earlier revisions."""

import pytest

from memory.models import Dataset
from tests.large_store import seed
from tests.memory.actions.cases import conclude

pytestmark = pytest.mark.scripted


def picture(graph):
    """Without what is only known of the present."""
    beliefs = [{**belief, "undrawn": 0} for belief in graph["beliefs"]]
    return beliefs, graph["edges"], graph["mentions"], graph["belief_count"], graph["forgotten"], graph["shows"]


def test_each_revision_is_replayed_as_it_was_drawn_at_the_time(owner):
    drawn = [owner.get("/graph")]

    def note():
        drawn.append(owner.get("/graph"))

    owner.remember("Fernhill Farm covers 90 hectares.", source="Survey")
    note()
    fact = owner.fact("90")["id"]
    conclusion = conclude(owner, "The farm is too small for the grant.", fact)
    note()
    owner.remember("Fernhill Farm covers 140 hectares.", source="Land register")
    note()
    refutation = owner.post(f"/beliefs/{fact}/refute", reason="Measured again.")["revision"]
    note()
    owner.post(f"/revisions/{refutation}/undo")
    note()

    assert drawn[-2]["forgotten"] == [conclusion]
    for then in drawn:
        assert picture(owner.get(f"/graph?as_of={then['revision']}")) == picture(then)
    assert owner.request("GET", "/graph?as_of=99").json()["field"] == "as_of"


def test_a_large_dataset_is_drawn_in_part_and_expands_by_the_dozen(owner, django_assert_max_num_queries):
    seed(Dataset.objects.get(name=owner.dataset), 1600)
    with django_assert_max_num_queries(45):
        graph = owner.get("/graph?limit=40")
    assert (len(graph["beliefs"]), graph["belief_count"]) == (40, 1600)
    joined = {edge[end] for edge in graph["edges"] for end in ("source_id", "target_id")}
    assert {belief["id"] for belief in graph["beliefs"] if belief["disputed"]} <= joined

    hub = max(graph["entities"], key=lambda entity: entity["undrawn"])
    left = []
    for times in (1, 2):
        wider = owner.get("/graph?limit=40" + f"&expand=entity-{hub['id']}" * times)
        assert {belief["id"] for belief in graph["beliefs"]} < {belief["id"] for belief in wider["beliefs"]}
        left.append(next(entity["undrawn"] for entity in wider["entities"] if entity["id"] == hub["id"]))
    assert hub["undrawn"] - 12 >= left[0] >= left[1] + 12

    disputes = owner.get("/graph?limit=10&hide=alive&hide=superseded")["beliefs"]
    assert [belief["disputed"] for belief in disputes] == [True] * 10
    assert owner.request("GET", "/graph?expand=everything").status_code == 422


def test_ids_from_another_dataset_draw_nothing(owner):
    seed(Dataset.objects.get(name=owner.dataset), 40)
    theirs = owner.get("/graph")
    belief, entity = theirs["edges"][0]["source_id"], theirs["entities"][0]["id"]
    owner.create_dataset()
    graph = owner.get(f"/graph?belief={belief}&entity={entity}&expand=belief-{belief}&expand=entity-{entity}")
    assert (graph["beliefs"], graph["entities"], graph["edges"]) == ([], [], [])
