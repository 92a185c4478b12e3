import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from memory.engine import engine
from memory.jobs.run import run_next_batch
from memory.models import Claim, File, Job, Passage
from tests.harness import PATIENCE, eventually

pytestmark = pytest.mark.scripted

OLD, NEW = "The gate is painted in red.", "The gate is now painted in blue."
KILNS = " ".join(f"Kiln K{number} is in bay {number}." for number in range(70))


def run_all():
    while run_next_batch():
        pass


def alive(caller):
    return {fact["text"] for fact in caller.facts("alive")}


def cancel(caller, job):
    return caller.call("DELETE", f"/jobs/{job['id']}")


def half_done(owner):
    """A job that has retired a fact, and has most of its claims still to check."""
    owner.remember(OLD, source="a")
    job = owner.post("/remember", text=f"{NEW} {KILNS}", source="b")
    while OLD in alive(owner):
        assert run_next_batch()
    return job


def upload(caller, name, text):
    form = {"files": SimpleUploadedFile(name, text.encode()), "paths": name}
    return caller.client.post(f"/api/v1/datasets/{caller.dataset}/files", form).json()


def test_what_a_job_had_stored_is_withdrawn_in_one_revision_and_what_it_had_retired_returns(owner):
    job = half_done(owner)
    before = owner.get("/revisions")["count"]
    assert cancel(owner, job)["state"] == "cancelled"
    revisions = owner.get("/revisions")
    assert (revisions["count"], revisions["items"][0]["cause"]) == (before + 1, "cancel_job")
    run_all()
    assert alive(owner) == {OLD}
    assert [(each["state"], each["check"]) for each in owner.get("/documents")["items"]] == [
        ("withdrawn", "cancelled"),
        ("standing", "done"),
    ]
    answer = owner.ask("What is the gate painted in?")
    assert (answer["answer"], answer["pending_checks"], answer["failed_checks"]) == (OLD, 0, 0)


def test_only_its_sender_or_an_analyst_may_cancel_a_job_and_only_before_it_ends(owner):
    sender, member, analyst = (owner.teammate(role) for role in ("member", "member", "analyst"))
    first, second, third = (sender.post("/remember", text=f"Kiln {name} is hot.")["id"] for name in "ABC")
    tries = [(member, first), (sender, first), (analyst, second), (sender, first)]
    assert [who.request("DELETE", f"/jobs/{job}").status_code for who, job in tries] == [403, 200, 200, 409]
    run_all()
    assert sender.request("DELETE", f"/jobs/{third}").status_code == 409
    assert sender.request("POST", f"/jobs/{first}/retry").status_code == 409
    assert alive(owner) == {"Kiln C is hot."}


def test_a_failed_job_that_is_cancelled_no_longer_counts_as_failed(owner, monkeypatch):
    monkeypatch.setattr(engine().extractor, "extract_each", lambda excerpts: 1 / 0)
    job = owner.request("POST", "/remember", {"text": OLD, "wait": True}).json()
    assert (job["state"], cancel(owner, job)["error"]) == ("failed", None)
    assert owner.ask("What is the gate painted in?")["failed_checks"] == 0


@pytest.mark.parametrize(("step", "claims"), [("extract_each", 0), ("embed", 1)])
def test_a_runner_in_mid_batch_writes_nothing_afterwards(owner, monkeypatch, caplog, step, claims):
    job, work = owner.post("/remember", text=OLD), getattr(engine().extractor, step)

    def cancelled_meanwhile(batch):
        cancel(owner, job)
        return work(batch)

    monkeypatch.setattr(engine().extractor, step, cancelled_meanwhile)
    run_all()
    assert (Passage.objects.count(), owner.facts(), owner.get("/revisions")["count"]) == (claims, [], 1)
    assert (owner.get(f"/jobs/{job['id']}")["state"], caplog.records) == ("cancelled", [])


def test_a_call_that_waits_returns_with_the_cancelled_job(owner, monkeypatch):
    monkeypatch.setattr("memory.jobs.run.run_next_batch", lambda jobs: False)
    sender, replies = owner.teammate("member"), []

    def wait():
        replies.append(sender.request("POST", "/remember", {"text": OLD, "wait": True}))
        connection.close()

    (waiting := threading.Thread(target=wait, daemon=True)).start()
    cancel(owner, eventually(lambda: owner.get("/jobs")["items"])[0])
    waiting.join(PATIENCE)
    assert (replies[0].status_code, replies[0].json()["state"]) == (409, "cancelled")


@pytest.mark.parametrize("how", ["text", "file"])
def test_sending_the_same_again_after_cancelling_remembers_it(owner, how):
    member = owner.teammate("member")

    def send():
        return upload(member, "a.txt", KILNS) if how == "file" else member.post("/remember", text=KILNS)

    job = send()
    while not owner.facts():
        assert run_next_batch()
    cancel(member, job)
    assert not alive(owner)
    send()
    run_all()
    assert len(alive(owner)) == 70


@pytest.mark.parametrize("batches", [0, 2])
def test_undoing_a_cancellation_goes_on_with_the_work(owner, batches):
    owner.remember(OLD, source="a")
    job = owner.post("/remember", text=f"{KILNS} {NEW}", source="b")
    assert all(run_next_batch() for _ in range(batches))
    cancel(owner, job)
    owner.post(f"/revisions/{owner.get('/revisions')['items'][0]['number']}/undo")
    run_all()
    assert (len(alive(owner)), owner.fact("red")["state"]) == (71, "superseded")
    assert not Claim.objects.exclude(awaits=None).exists()


@pytest.mark.parametrize("later", ["", "The dock is in Hull."])
def test_the_version_that_it_had_replaced_returns_unless_a_later_one_has_come(owner, later):
    owner.remember("The dock is in Leeds.", external_id="dock")
    job = owner.post("/remember", documents=[{"text": "The dock is in York.", "external_id": "dock"}, {"text": KILNS}])
    while "The dock is in Leeds." in alive(owner):
        assert run_next_batch()
    if later:
        owner.remember(later, external_id="dock")
    cancel(owner, job)
    run_all()
    assert alive(owner) == {later or "The dock is in Leeds."}


def test_a_log_s_old_messages_stay_and_the_bytes_of_its_cancelled_version_go(owner):
    lines = [f'{{"id": {number}, "text": "Kiln K{number} is hot."}}\n' for number in range(3)]
    upload(owner, "log.jsonl", lines[0] + lines[1])
    run_all()
    cancel(owner, upload(owner, "log.jsonl", lines[0] + lines[2]))
    run_all()
    assert alive(owner) == {"Kiln K0 is hot.", "Kiln K1 is hot."}
    assert File.objects.last().original is None
    upload(owner, "log.jsonl", lines[0] + lines[2])
    run_all()
    assert alive(owner) == {"Kiln K0 is hot.", "Kiln K2 is hot."}


def test_a_document_that_somebody_else_sent_too_is_still_read(owner):
    job = owner.post("/remember", documents=[{"text": OLD}, {"text": "The dock is in York."}])
    other = owner.teammate("member").post("/remember", text=OLD)
    cancel(owner, job)
    run_all()
    assert alive(owner) == {OLD}
    assert owner.get(f"/jobs/{other['id']}")["receipt"]["fact_count"] == 1


def test_cancelling_a_repeat_leaves_the_first_sending_alone(owner):
    owner.remember(OLD)
    cancel(owner, owner.post("/remember", text=OLD))
    assert alive(owner) == {OLD}


def test_a_job_that_only_judges_again_cannot_be_cancelled_and_finds_its_conflict(owner):
    withdrawn = owner.remember(f"{OLD} {KILNS}", source="a")["documents"][0]["id"]
    owner.post(f"/documents/{withdrawn}/withdraw")
    owner.remember("The gate is painted in green.", source="b")
    job = owner.post(f"/documents/{withdrawn}/restore")["job_id"]
    assert owner.request("DELETE", f"/jobs/{job}").status_code == 409
    run_all()
    assert len(owner.conflicts()) == 1


def test_another_document_s_claim_that_awaited_the_job_is_still_checked(owner):
    owner.remember("The brochure is unreliable.", source="audit", observed_at="2025-06-01")
    early = {"text": OLD, "source": "brochure", "observed_at": "2025-01-01"}
    job = owner.post("/remember", documents=[early, {"text": KILNS}])
    doubt = Claim.objects.filter(doubts=True)
    while not doubt.filter(awaits=job["id"]).exists():
        assert run_next_batch()
    cancel(owner, job)
    assert doubt.get().awaits.state == Job.State.QUEUED
    run_all()
    assert doubt.get().awaits is None
