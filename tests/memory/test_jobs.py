from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from memory.actions.remember import SHORT_JOB_CHARACTERS
from memory.engine import engine
from memory.errors import StateError
from memory.jobs.run import MAX_ATTEMPTS, run_next_batch
from memory.models import Dataset, Document, Job
from memory.search.cache import require_current_vectors
from tests.faults.cases import sentences

pytestmark = pytest.mark.scripted

LENGTH = "How long is Fenn Bridge?"


def run_all():
    while run_next_batch():
        pass


def test_a_job_is_accepted_at_once_and_replies_say_that_it_is_pending(owner):
    response = owner.request("POST", "/remember", {"text": "Fenn Bridge is 80 metres long."})
    job = response.json()
    assert (response.status_code, job["state"], job["receipt"]) == (202, "queued", None)
    assert "still being checked" in owner.ask(LENGTH)["answer"]
    run_all()
    assert owner.get(f"/jobs/{job['id']}")["receipt"]["fact_count"] == 1
    assert owner.ask(LENGTH)["answer"] == "Fenn Bridge is 80 metres long."


def test_a_failed_check_shows_as_failed_keeps_the_document_and_can_be_retried(owner, monkeypatch):
    owner.remember("Fenn Bridge is 80 metres long.", source="a")
    with monkeypatch.context() as broken:
        broken.setattr(engine().judge, "compare", lambda *_: 1 / 0)
        response = owner.request("POST", "/remember", {"text": "Fenn Bridge is 95 metres long.", "wait": True})
    job = response.json()
    assert (response.status_code, job["state"], job["error"]) == (503, "failed", "division by zero")
    assert owner.get("/documents")["items"][0]["check"] == "failed"
    assert "failed" in owner.ask(LENGTH)["answer"]
    owner.post(f"/jobs/{job['id']}/retry")
    run_all()
    assert len(owner.conflicts()) == 1


def test_a_job_whose_runner_died_is_taken_up_when_its_lease_ends(owner):
    job = owner.post("/remember", text="Fenn Bridge is 80 metres long.")
    Job.objects.update(state="running", attempts=1, leased_until=timezone.now() + timedelta(seconds=30))
    assert not run_next_batch()
    Job.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    run_all()
    assert owner.get(f"/jobs/{job['id']}")["state"] == "done"


def test_a_job_that_keeps_killing_its_runner_fails_and_the_queue_moves_on(owner):
    fatal = owner.post("/remember", text="Fenn Bridge is 80 metres long.")
    Job.objects.update(state="running", attempts=MAX_ATTEMPTS)
    fine = owner.post("/remember", text="Holt Coatings makes paint.")
    run_all()
    assert [owner.get(f"/jobs/{job['id']}")["state"] for job in (fatal, fine)] == ["failed", "done"]


@pytest.mark.parametrize("sender", ["the same", "a teammate", "another dataset"])
def test_a_correction_does_not_wait_behind_a_folder(owner, outsider, sender):
    outsider.create_dataset()
    corrector = {"the same": owner, "a teammate": owner.teammate("member"), "another dataset": outsider}[sender]
    corrector.remember("Fenn Bridge is 80 metres long.")
    # A sender's own short jobs keep their order, so that one's files are long.
    padding = "\n\n" + " " * SHORT_JOB_CHARACTERS if corrector is owner else ""
    folder = [owner.post("/remember", text=sentence + padding)["id"] for sentence in sentences(100)]
    assert run_next_batch()
    correction = corrector.post("/remember", text="Correction: Fenn Bridge is 95 metres long.")
    while corrector.get(f"/jobs/{correction['id']}")["state"] != "done":
        assert run_next_batch()
    assert corrector.fact("80 metres")["state"] == "superseded"
    assert Job.objects.filter(pk__in=folder, state="queued").count() > 50


def test_a_job_taken_over_from_a_runner_that_only_stalled_is_written_once(owner, monkeypatch):
    owner.remember("Fenn Bridge is 80 metres long.", source="a")
    job = owner.post("/remember", text="Fenn Bridge is 95 metres long. Holt Coatings makes paint.", source="b")
    compare = engine().judge.compare

    def stall(*asked):
        monkeypatch.undo()
        Job.objects.update(leased_until=None)
        run_all()
        assert owner.get(f"/jobs/{job['id']}")["state"] == "done"
        return compare(*asked)

    monkeypatch.setattr(engine().judge, "compare", stall)
    run_all()
    assert engine().judge.compare is not stall
    assert owner.get(f"/jobs/{job['id']}")["state"] == "done"
    assert [len(fact["passages"]) for fact in owner.facts()] == [1, 1, 1]
    assert (len(owner.conflicts()), owner.get("/revisions")["count"]) == (1, 2)


@pytest.mark.parametrize(("interruptions", "state"), [(MAX_ATTEMPTS - 1, "done"), (MAX_ATTEMPTS, "failed")])
def test_a_batch_that_the_database_interrupts_is_tried_again_but_not_for_ever(owner, monkeypatch, interruptions, state):
    def interrupted(job):
        raise OperationalError("The server closed the connection.")

    job = owner.post("/remember", text="Fenn Bridge is 80 metres long.")
    with monkeypatch.context() as broken:
        broken.setattr("memory.jobs.run.advance", interrupted)
        for _ in range(interruptions):
            assert run_next_batch()
    run_all()
    assert owner.get(f"/jobs/{job['id']}")["state"] == state


@pytest.mark.models
def test_a_change_of_embedding_model_is_noticed_and_reindex_mends_it(owner):
    from memory.actions.datasets import reindex

    owner.remember("Fenn Bridge is 80 metres long.")
    Dataset.objects.update(embedding_model="another/model")
    Dataset.objects.get().beliefs.update(vector=bytes(64))
    with pytest.raises(StateError, match="revisor reindex"):
        require_current_vectors(Dataset.objects.get())
    assert owner.request("POST", "/recall", {"query": LENGTH}).status_code == 409
    assert reindex(Dataset.objects.get()) == 1
    assert "80 metres" in owner.ask(LENGTH)["value"]


def test_the_first_facts_of_a_folder_show_before_the_rest_is_read(owner, monkeypatch):
    monkeypatch.setattr("memory.actions.ingest.DOCUMENTS_READ", 2)
    owner.post("/remember", documents=[{"text": f"Kiln {number} burns wood."} for number in range(4)])
    while not owner.facts():
        assert run_next_batch()
    assert Document.objects.filter(read=False).count() == 2
