"""The order in which things count as said."""

from datetime import UTC, datetime, timedelta

import pytest

from memory.actions.withdraw import withdraw_document
from memory.errors import NotFoundError
from memory.models import Document
from tests.memory.actions.cases import LOW, latest, state, two_budgets, undo
from tests.memory.test_cancelling import run_all
from tests.scripted import Scripted
from tests.transfer.test_round_trip import exported, move_to

pytestmark = pytest.mark.scripted

LEEDS, YORK = "The user now lives in Leeds.", "The user now lives in York."


def alive(caller):
    return [fact["text"] for fact in caller.facts("alive")]


def duplicates(receipt):
    return [document["duplicate"] for document in receipt["documents"]]


@pytest.mark.parametrize("wait", [True, False])
@pytest.mark.parametrize("speaker", ["", "Wren"])
def test_a_value_changes_back_and_a_retried_call_is_no_new_document(owner, speaker, wait):
    for text in (LEEDS, LEEDS, YORK, YORK, LEEDS, LEEDS):
        owner.post("/remember", text=text, speaker=speaker, wait=wait)
    run_all()
    assert (alive(owner), owner.get("/documents")["count"], owner.conflicts()) == ([LEEDS], 3, [])


def test_known_statements_in_a_new_order_are_no_retry(owner):
    for text in (LEEDS, YORK):
        owner.remember(text)
    for _ in range(2):
        owner.post("/remember", documents=[{"text": YORK}, {"text": LEEDS}], wait=True)
        assert (alive(owner), owner.get("/documents")["count"]) == ([LEEDS], 3)


def test_a_text_that_corrects_itself_can_be_retried(owner):
    text = "I live in Leeds. I now live in York."
    assert [duplicates(owner.remember(text, speaker="Wren")) for _ in range(2)] == [[False], [True]]
    assert owner.fact("Leeds")["state"] == "superseded"


def test_a_retry_is_known_while_something_else_waits_to_be_checked(owner):
    owner.remember(LEEDS)
    owner.post("/remember", text="The gate code is 4417.")
    assert duplicates(owner.remember(LEEDS)) == [True]


@pytest.mark.parametrize("speaker", ["", "Wren"])
def test_calls_that_are_all_sent_again_before_any_is_checked_make_no_new_documents(owner, speaker):
    texts = [f"Kiln {number} is in Stoke." for number in range(3)]
    jobs = [owner.post("/remember", text=text, speaker=speaker) for text in (*texts, *texts, texts[-1])]
    run_all()
    sent = [owner.get(f"/jobs/{job['id']}")["receipt"]["documents"][0] for job in jobs]
    assert [each["duplicate"] for each in sent] == [False] * 3 + [True] * 4
    assert {each["id"] for each in sent} == {each["id"] for each in owner.get("/documents")["items"]}
    assert owner.get("/documents")["count"] == 3


def test_a_list_that_is_sent_again_with_one_more_in_front_adds_that_one(owner):
    documents = [{"text": f"Kiln {number} is in Stoke."} for number in range(4)]
    owner.post("/remember", documents=documents[1:], wait=True)
    receipt = owner.post("/remember", documents=documents, wait=True)["receipt"]
    assert (duplicates(receipt), owner.get("/documents")["count"]) == ([False, True, True, True], 4)


def test_a_list_that_is_sent_again_after_a_change_is_a_change_of_mind(owner):
    documents = [{"text": "The gate code is 4417."}, {"text": LEEDS}]
    owner.post("/remember", documents=documents, wait=True)
    owner.remember(YORK)
    for is_retry in (False, True):
        receipt = owner.post("/remember", documents=documents, wait=True)["receipt"]
        assert (duplicates(receipt), owner.fact("Leeds")["state"]) == ([True, is_retry], "alive")


@pytest.mark.parametrize(("between", "count"), [(YORK, 4), ("The user has a cat.", 3)])
def test_a_list_that_is_sent_again_before_anything_is_checked_is_told_for_what_it_is(owner, between, count):
    documents = [{"text": "The gate code is 4417."}, {"text": LEEDS}]
    for call in (documents, [{"text": between}], documents):
        owner.post("/remember", documents=call)
    run_all()
    assert [text for text in alive(owner) if "lives" in text] == [LEEDS]
    assert owner.get("/documents")["count"] == count


def test_a_retry_that_is_dropped_while_somebody_withdraws_it_is_not_found(owner):
    for number in (1, 2, 1):
        owner.post("/remember", text=f"Kiln {number} is in Stoke.")
    repeat = Document.objects.select_related("dataset").latest("pk")
    run_all()
    with pytest.raises(NotFoundError):
        withdraw_document(repeat.dataset, repeat, "ana")


def test_a_value_changes_back_though_the_change_in_between_was_checked_first(owner):
    owner.post("/remember", text=LEEDS)
    owner.remember(YORK)
    owner.post("/remember", text=LEEDS)
    run_all()
    assert alive(owner) == [LEEDS]


def test_a_value_changes_back_though_the_change_in_between_failed_and_is_retried_later(owner, monkeypatch):
    owner.remember(LEEDS)
    with monkeypatch.context() as patch:
        patch.setattr(Scripted, "_claims", lambda *_, **__: 1 / 0)
        failed = owner.request("POST", "/remember", {"text": YORK, "wait": True}).json()
    owner.remember(LEEDS)
    owner.post(f"/jobs/{failed['id']}/retry")
    run_all()
    assert alive(owner) == [LEEDS]


def test_a_dataset_still_imports_after_a_decision_saw_a_repeat_that_proved_to_be_a_retry(owner):
    conflict, low, high = two_budgets(owner)
    for number in (1, 2, 1):
        owner.post("/remember", text=f"Kiln {number} is in Stoke.")
    owner.post(f"/conflicts/{conflict['id']}/decision", outcome="changed", fact_id=high)
    run_all()
    assert (owner.get("/documents")["count"], state(owner, low)) == (4, "superseded")
    move_to(owner, exported(owner.dataset), "copy")
    owner.remember(LOW, source="Audit")
    assert owner.fact("2 million")["state"] == "alive"


def test_a_dataset_still_imports_after_a_retry_was_cancelled_and_restored(owner):
    jobs = [owner.post("/remember", text=f"Kiln {number} is in Stoke.") for number in (1, 2, 1)]
    owner.call("DELETE", f"/jobs/{jobs[-1]['id']}")
    cancelled = latest(owner)["number"]
    run_all()
    undo(owner, cancelled)
    run_all()
    move_to(owner, exported(owner.dataset), "copy")
    assert len(alive(owner)) == 2


def test_a_value_changes_back_while_somebody_elses_change_waits_to_be_checked(owner):
    owner.remember(LEEDS)
    owner.teammate("member").post("/remember", text=YORK, speaker="Wren")
    owner.post("/remember", text=LEEDS)
    run_all()
    assert alive(owner) == [LEEDS]


def test_a_dated_statement_that_was_superseded_stays_so_when_it_is_sent_again(owner):
    owner.remember(LEEDS, observed_at="2025-01-01")
    owner.remember(YORK)
    assert (duplicates(owner.remember(LEEDS, observed_at="2025-01-01")), alive(owner)) == ([True], [YORK])


@pytest.mark.parametrize("ahead", [timedelta(hours=2), timedelta(days=35 * 365)])
def test_nothing_is_said_later_than_it_arrives(owner, ahead):
    stamp = (datetime.now(UTC) + ahead).isoformat()
    owner.remember(LEEDS, observed_at=stamp)
    owner.remember(YORK)
    assert (duplicates(owner.remember(LEEDS, observed_at=stamp)), alive(owner)) == ([True], [YORK])


def test_a_version_dated_in_the_future_does_not_hold_off_the_next(owner):
    owner.remember(LEEDS, external_id="home", observed_at="2062-01-01")
    owner.remember(YORK, external_id="home", observed_at="2026-01-01")
    assert alive(owner) == [YORK]


def test_two_old_changes_that_arrive_together_both_give_way_to_the_present(owner):
    said = {year: f"The lead is now {name}." for year, name in ((2023, "Ann"), (2024, "Bo"), (2025, "Cy"))}
    for years in ([2025], [2023, 2024]):
        documents = [{"text": said[year], "observed_at": f"{year}-01-01"} for year in years]
        owner.post("/remember", documents=documents, wait=True)
    assert alive(owner) == [said[2025]]
