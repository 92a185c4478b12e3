"""Why a pair did or did not clash, on a fact's page and from the command."""

import pytest
from click.testing import CliRunner

from operations.commands.explain import explain

pytestmark = pytest.mark.scripted

OLD, NEW, APART = "Fenn Bridge is 80 metres long.", "Fenn Bridge is now 95 metres long.", "The canteen shuts at three."


@pytest.fixture
def ids(owner):
    for text in (OLD, APART, NEW):
        owner.remember(text)
    return {fact["text"]: fact["id"] for fact in owner.facts()}


def stages(explanation):
    return {stage["name"]: stage for stage in explanation["stages"]}


def test_an_update_is_followed_through_every_stage_from_either_end(owner, ids):
    for one, other in ((OLD, NEW), (NEW, OLD)):
        (found,) = owner.get(f"/beliefs/{ids[one]}/comparisons?other={ids[other]}")["items"]
        assert (found["fact_id"], found["verdict"]) == (ids[other], "update")
        assert all(stage["passed"] for stage in found["stages"])
        assert stages(found)["Earlier"]["says"].endswith(OLD)
        assert "supersedes" in stages(found)["Effect"]["says"]
        assert "supersedes (active)" in stages(found)["Recorded"]["says"]


def test_a_pair_that_the_screen_drops_ends_there(owner, ids):
    found = {each["text"]: each for each in owner.get(f"/beliefs/{ids[NEW]}/comparisons")["items"]}
    assert list(found) == [OLD, APART]
    assert found[APART]["verdict"] is None
    assert [(each["name"], each["passed"]) for each in found[APART]["stages"]][-1] == ("Screen", False)


def test_an_end_users_facts_are_compared_with_nobody_elses(owner, ids):
    owner.remember("Fenn Bridge is 12 metres long.", end_user="ana")
    texts = [each["text"] for each in owner.get(f"/beliefs/{ids[NEW]}/comparisons")["items"]]
    assert texts == [OLD, APART]


def test_the_command_takes_two_sentences_or_two_ids(owner, ids, monkeypatch):
    monkeypatch.setattr("operations.commands.explain.open_store", lambda: None)
    for given in ([OLD, NEW], [str(ids[OLD]), str(ids[NEW]), "-d", owner.dataset]):
        assert "Verdict  Update, at 0.95." in CliRunner().invoke(explain, given).output
    assert "either two sentences or two facts' ids" in CliRunner().invoke(explain, [OLD, "3"]).output
