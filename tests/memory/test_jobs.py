from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from memory.actions import ingest
from memory.engine.current import engine
from memory.errors import StateError
from memory.jobs.run import MAX_ATTEMPTS, run_next_batch
from memory.models import Dataset, Job
from memory.search.cache import require_current_vectors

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
        broken.setattr(engine().judge, "compare", lambda pairs: 1 / 0)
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


def test_a_short_job_does_not_wait_for_a_long_one(owner, monkeypatch):
    monkeypatch.setattr(ingest, "PASSAGES_PER_BATCH", 1)
    long = owner.post("/remember", text="Ada keeps bees. Bo sails. Cy knits socks. Di grows figs. Ed mends clocks.")
    short = owner.post("/remember", text="Fenn Bridge is 80 metres long.")
    while owner.get(f"/jobs/{short['id']}")["state"] != "done":
        assert run_next_batch()
    progress = owner.get(f"/jobs/{long['id']}")
    assert progress["state"] == "running"
    assert 0 < progress["done"] < progress["total"]


def test_rival_documents_written_at_once_make_exactly_one_conflict(owner):
    def write(length):
        try:
            owner.teammate("member").remember(f"Fenn Bridge is {length} metres long.", source=str(length))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [80, 95, 120, 150]))
    assert [len(conflict["facts"]) for conflict in owner.conflicts()] == [4]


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
