import pytest

from tests.memory.actions.cases import BUDGET, HIGH, LOW, latest, refused, state, states, two_budgets, undo

pytestmark = pytest.mark.scripted


def test_a_withdrawn_document_leaves_what_another_confirms_and_can_be_restored(owner):
    document = owner.remember(f"{LOW} Amara Okafor leads Project Heron.", source="Plan")["documents"][0]["id"]
    owner.remember(LOW, source="Ledger")
    before, path = states(owner), f"/documents/{document}"
    preview = owner.post(f"{path}/withdraw", preview=True)
    assert [each["text"] for each in preview["changes"]] == ["Plan", "Amara Okafor leads Project Heron."]
    assert states(owner) == before
    owner.call("POST", f"{path}/withdraw")
    assert [(fact["text"], fact["sources"]) for fact in owner.facts("alive")] == [(LOW, ["Ledger"])]
    refused(owner, f"{path}/withdraw", 409)
    owner.post(f"{path}/restore")
    assert states(owner) == before


def test_a_fact_that_returns_is_judged_against_what_arrived_while_it_was_away(owner):
    document = owner.remember(LOW, source="Plan")["documents"][0]["id"]
    owner.post(f"/documents/{document}/withdraw")
    owner.remember(HIGH, source="Review")
    assert not owner.conflicts()
    owner.post(f"/documents/{document}/restore")
    assert len(owner.conflicts()) == 1

    verdict = latest(owner)
    assert verdict["cause"] == "judge_again"
    undo(owner, verdict["number"])
    owner.post(f"/documents/{document}/withdraw")
    owner.post(f"/documents/{document}/restore")
    assert not owner.conflicts(), "An undone verdict must not fire again"


def test_undoing_a_new_version_brings_back_the_old_one(owner):
    owner.remember(LOW, external_id="plan.txt")
    owner.remember(HIGH, external_id="plan.txt")
    undo(owner, latest(owner)["number"])
    assert [fact["text"] for fact in owner.facts("alive")] == [LOW]
    assert [each["state"] for each in owner.get("/documents")["items"]] == ["withdrawn", "standing"]


def test_a_fixed_fact_answers_in_place_of_the_old_one_until_that_is_undone(owner):
    owner.remember(LOW, source="Plan")
    old = owner.fact("2 million")["id"]
    refused(owner, f"/beliefs/{old}/correct", 422, text=LOW)
    assert owner.post(f"/beliefs/{old}/correct", text=HIGH, preview=True)["revision"] is None
    fixed = owner.post(f"/beliefs/{old}/correct", text=HIGH, reason="A typo.")
    reply = owner.ask(BUDGET)
    assert (reply["answer"], reply["citations"][0]["source"]) == (HIGH, "Correction by hand")
    assert HIGH in owner.get(f"/beliefs/{old}")["why"]["summary"]
    refused(owner, f"/beliefs/{old}/correct", 409, text="Project Heron has no budget.")
    undo(owner, fixed["revision"])
    assert owner.ask(BUDGET)["answer"] == LOW


def test_a_fact_fixed_to_agree_with_its_rival_settles_their_conflict(owner):
    _, low, high = two_budgets(owner)
    owner.post(f"/beliefs/{low}/correct", text=HIGH)
    assert [fact["id"] for fact in owner.facts("alive")] == [high]
    assert (owner.conflicts(), state(owner, low)) == ([], "refuted")


@pytest.mark.models
def test_merging_two_names_reveals_their_clash_and_undo_parts_them_again(owner):
    def entities():
        return {each["name"]: each for each in owner.get("/entities")["items"]}

    owner.remember("Norvik Marine has 400 employees.", source="Registry")
    owner.remember("Baltic Yards has 950 employees.", source="Press")
    apart, before = entities(), states(owner)
    path, into = f"/entities/{apart['Baltic Yards']['id']}/merge", apart["Norvik Marine"]["id"]
    assert not owner.conflicts()

    merged = owner.post(path, into=into)
    assert {name: each["aliases"] for name, each in entities().items()} == {"Norvik Marine": ["Baltic Yards"]}
    assert len(owner.conflicts()) == 1
    refused(owner, path, 409, into=into)
    owner.remember("Baltic Yards builds tugboats.", source="Brochure")
    assert {mention["entity_id"] for mention in owner.get("/graph")["mentions"]} == {into}

    undo(owner, merged["revision"])
    assert entities() == apart | {"Baltic Yards": apart["Baltic Yards"] | {"facts": 2}}
    assert before.items() <= states(owner).items()
    assert [mention["entity_id"] == into for mention in owner.get("/graph")["mentions"]].count(False) == 2
