"""PostgreSQL, Redis, a server and two workers, which share no disk. They start together, on an empty database."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psycopg
import pytest
import redis
from celery import Celery
from playwright.sync_api import expect

from memory.waking.runners import WORK_TASK
from tests.browser.conftest import browser, sign_in  # noqa: F401
from tests.faults import cases
from tests.harness import Process, Server, eventually
from tests.services import Postgres, Redis

pytestmark = pytest.mark.service

QUEUE = "revisor"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        postgres, broker = stack.enter_context(Postgres()), stack.enter_context(Redis())
        shared = {"DATABASE_URL": postgres.url, "REDIS_URL": broker.url, "REVISOR_SECRET_KEY": postgres.password}
        web = Server(tmp_path_factory.mktemp("web"), **shared)
        workers = [Process(tmp_path_factory.mktemp("worker"), "worker", ready="is ready", **shared) for _ in range(2)]
        with ThreadPoolExecutor() as pool:
            list(pool.map(stack.enter_context, [web, *workers]))
        yield SimpleNamespace(postgres=postgres, broker=broker, web=web, workers=workers)


@pytest.fixture
def caller(site):
    return cases.caller_of(site.web)


@contextmanager
def paused(*workers):
    for worker in workers:
        worker.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for worker in workers:
            worker.process.send_signal(signal.SIGCONT)


def deliver(site, times):
    """Returns once workers have taken every message."""
    with Celery(broker=site.broker.url, set_as_current=False) as app, redis.from_url(site.broker.url) as client:
        for _ in range(times):
            app.send_task(WORK_TASK, queue=QUEUE, ignore_result=True)
        eventually(lambda: client.llen(QUEUE) == 0)


def test_a_browser_sees_a_workers_change_live(site, caller, browser):  # noqa: F811
    caller.remember("Fenn Bridge is 80 metres long.", source="Survey")
    page = browser.new_page()
    sign_in(page, site.web.link)
    page.goto(f"{site.web.url}/datasets/{caller.dataset}/graph")
    fact = page.locator(f"[data-belief-id='{caller.fact('80 metres')['id']}']").first
    expect(fact).to_have_attribute("data-state", "alive")
    with redis.from_url(site.broker.url).pubsub(ignore_subscribe_messages=True) as wire:
        with paused(*site.workers):
            job = caller.post("/remember", text="Correction: Fenn Bridge is 95 metres long.", source="Erratum")
            assert caller.ask("How long is Fenn Bridge?")["pending_checks"] == 1
            assert caller.get(f"/jobs/{job['id']}")["state"] == "queued", "With Redis the server runs no jobs"
            wire.psubscribe("*dataset-*")
        expect(fact).to_have_attribute("data-state", "superseded")
        assert eventually(wire.get_message), "A worker woke the sockets"
    page.close()


def test_eight_writers_of_rival_facts_make_one_conflict(caller):
    cases.assert_eight_rivals_make_one_conflict(caller)


def test_a_job_delivered_many_times_is_done_once(site, caller):
    job = caller.post("/remember", text="\n\n".join(cases.sentences(20)))
    deliver(site, 6)
    assert cases.ended(caller, job)["state"] == "done"
    deliver(site, 2)
    assert {len(fact["passages"]) for fact in caller.facts()} == {1}
    (document,) = caller.get("/documents")["items"]
    assert caller.get(f"/documents/{document['id']}/passages")["count"] == 20


def test_a_job_that_always_fails_shows_as_failed_and_holds_up_nothing(site, caller):
    caller.remember("Fenn Bridge is 80 metres long.")
    with psycopg.connect(site.postgres.url) as store:
        damage = "UPDATE memory_belief SET vector = 'x', revision = revision + 1 WHERE id = %s"
        store.execute(damage, [caller.fact("80 metres")["id"]])
    job = caller.post("/remember", text="Fenn Bridge is 95 metres long.")
    assert cases.caller_of(site.web).remember("Holt Coatings makes paint.")["fact_count"] == 1
    assert cases.ended(caller, job)["state"] == "failed"
    caller.post(f"/jobs/{job['id']}/retry")
    assert cases.ended(caller, job)["error"]
    assert caller.get("/documents")["count"] == 2


def test_a_socket_left_idle_still_works(site):
    cases.assert_idle_socket_still_works(site.web)


def test_work_goes_on_while_redis_is_down_and_everything_returns_to_it(site, caller):
    with cases.listening(site.web, caller) as hear:
        site.broker.stop()
        try:
            hear("Fenn Bridge is 80 metres long.")
        finally:
            site.broker.start()
        deliver(site, 1)
        with redis.from_url(site.broker.url) as client:
            eventually(lambda: client.pubsub_channels("*dataset-*"))
        hear("Fenn Bridge is 95 metres long.")
    assert len(caller.conflicts()) == 1


def test_a_document_outlasts_a_crash_of_postgresql(site, caller):
    job = cases.start_long_document(caller)
    with paused(*site.workers):
        cases.assert_unfinished(caller, job)
        site.postgres.stop()
    site.postgres.start()
    cases.assert_long_document_is_whole(caller, job)


def test_a_worker_killed_in_the_middle_of_a_document_is_relieved_by_the_other(site, caller):
    killed, other = site.workers
    with paused(other):
        job = cases.start_long_document(caller)
        killed.process.kill()
        cases.assert_unfinished(caller, job)
    cases.assert_long_document_is_whole(caller, job)
    killed.__enter__()


def test_a_worker_that_is_told_to_stop_ends_its_batch_and_gives_the_job_back(site, caller):
    stopped, other = site.workers
    with paused(other):
        job = cases.start_long_document(caller)
        stopped.process.terminate()
        assert stopped.process.wait(cases.PATIENCE) == 0
        cases.assert_unfinished(caller, job)
        with psycopg.connect(site.postgres.url) as store:
            assert store.execute("SELECT leased_until FROM memory_job WHERE id = %s", [job["id"]]).fetchone() == (None,)
    cases.assert_long_document_is_whole(caller, job)
