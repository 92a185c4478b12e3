"""A full disk, a Redis that stays silent, no worker, and SQLite's few variables."""

import asyncio
import errno
import json
import socket
import sqlite3
import threading
from types import SimpleNamespace

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.backends.signals import connection_created
from django.test import Client

from config.asgi import application
from memory import disk
from memory.engine import engine
from memory.jobs import roll_call
from memory.jobs.run import run_next_batch
from memory.models import Claim, Document
from memory.waking import outage
from operations.commands import doctor
from tests.harness import NO_MODELS, PATIENCE, SCRIPTED, Caller, Process, Server, eventually
from tests.services import Redis

pytestmark = pytest.mark.scripted

FACT = "The gate is painted in red."
KILNS = " ".join(f"Kiln K{number} is in bay {number}." for number in range(70))


@pytest.fixture(autouse=True)
def _fresh(monkeypatch):
    monkeypatch.setattr(disk, "_write_failed", threading.Event())
    monkeypatch.setattr(outage, "_down_until", 0.0)


@pytest.fixture
def pages(owner):
    """Sets how many more pages the store may grow by, on every connection."""
    most = []

    def apply(connection, **_):
        connection.cursor().execute(f"PRAGMA max_page_count = {most[0]}")

    def allow(more):
        connection.cursor().execute("VACUUM")
        most[:] = [connection.cursor().execute("PRAGMA page_count").fetchone()[0] + more]
        apply(connection)
        connection_created.connect(apply)

    yield allow
    connection_created.disconnect(apply)
    connection.close()


def free(pages):
    connection.cursor().execute("PRAGMA max_page_count = 1000000")
    pages(1_000_000)


@pytest.mark.sqlite
def test_a_full_disk_is_named_loses_nothing_and_is_not_ready_until_there_is_room(owner, pages, client):
    owner.remember(FACT)
    pages(0)
    refused = owner.request("POST", "/remember", {"text": KILNS * 50})
    assert (refused.status_code, refused.json()["field"]) == (507, "disk")
    assert (client.get("/readyz").status_code, client.get("/readyz").json()["cause"]) == (503, disk.FULL)
    assert (owner.get("/documents")["count"], len(owner.facts())) == (1, 1)
    free(pages)
    assert client.get("/readyz").status_code == 200
    assert owner.remember(KILNS)["fact_count"] == 70


@pytest.mark.sqlite
def test_a_job_that_fills_the_disk_says_so_and_goes_on_when_it_is_retried(owner, pages):
    pages(12)
    job = owner.request("POST", "/remember", {"text": KILNS, "wait": True}).json()
    assert (job["state"], job["error"]) == ("failed", disk.FULL)
    free(pages)
    assert owner.remember(KILNS)["fact_count"] == 70


@pytest.mark.sqlite
def test_a_disk_with_no_room_is_not_ready_before_any_write_has_failed(owner, client, monkeypatch):
    engine()
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=4096))
    assert client.get("/readyz").status_code == 503


@pytest.mark.parametrize("failing", ["django.contrib.sessions.models.Session._save_table", "memory.pages.views.frame"])
def test_a_page_names_a_full_disk(owner, monkeypatch, failing):
    client = Client(raise_request_exception=False)
    client.force_login(User.objects.create_superuser("ana"))

    def full(*_, **__):
        with connection.wrap_database_errors:
            raise connection.Database.OperationalError from OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(failing, full)
    page = client.get(f"/datasets/{owner.dataset}/chat")
    assert (page.status_code, "disk is full" in page.content.decode()) == (507, True)


@pytest.mark.postgres
def test_postgresql_s_full_disk_is_named_and_it_is_ready_again_once_a_write_fits(owner, client, monkeypatch):
    def full(*_, **__):
        connection.cursor().execute("DO $$ BEGIN RAISE disk_full; END $$")

    engine()
    with monkeypatch.context() as patch:
        patch.setattr("django.db.models.Model._save_table", full)
        assert owner.request("POST", "/remember", {"text": FACT}).status_code == 507
        assert client.get("/readyz").status_code == 503
    assert client.get("/readyz").status_code == 200


def test_a_body_that_cannot_be_spooled_to_disk_gets_507(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    async def upload():
        scope = {"type": "http", "method": "POST", "path": "/api/v1/imports", "headers": []}
        client = ApplicationCommunicator(application, scope)
        for has_more in (True, False):
            await client.send_input({"type": "http.request", "body": b"a", "more_body": has_more})
        return await client.receive_output(PATIENCE)

    monkeypatch.setattr("tempfile.SpooledTemporaryFile.write", full)
    assert async_to_sync(upload)()["status"] == 507


@pytest.fixture
def silent_redis(settings, monkeypatch):
    """It accepts connections, and never answers."""
    from config.celery import celery_for

    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings.REDIS_URL = f"redis://127.0.0.1:{listener.getsockname()[1]}/0"
        settings.REDIS_SECONDS = 0.2
        backend = "channels_redis.pubsub.RedisPubSubChannelLayer"
        settings.CHANNEL_LAYERS = {"default": {"BACKEND": backend, "CONFIG": {"hosts": [settings.REDIS_URL]}}}
        monkeypatch.setattr("memory.waking.runners.current_app", celery_for(settings.REDIS_URL))
        monkeypatch.setattr(outage, "SECONDS_WITHOUT_REDIS", 0)
        monkeypatch.setattr(roll_call, "SECONDS_TO_ANSWER", 0.1)
        monkeypatch.setattr("memory.jobs.run.SECONDS_BETWEEN_ROLL_CALLS", 0)
        yield


def ends(call):
    results = []
    thread = threading.Thread(target=lambda: (results.append(call()), connection.close()), daemon=True)
    thread.start()
    thread.join(PATIENCE / 5)
    assert results, "It hangs"
    return results[0]


def socket_scope(caller):
    headers = [(b"authorization", f"Bearer {caller.key}".encode())]
    return {
        "type": "websocket",
        "path": f"/ws/datasets/{caller.dataset}",
        "headers": headers,
        "query_string": b"after=0",
    }


def test_a_silent_redis_hangs_no_write_wait_or_socket(owner, silent_redis):
    assert ends(lambda: owner.remember(FACT))["fact_count"] == 1

    async def listen():
        client = ApplicationCommunicator(application, socket_scope(owner))
        await client.send_input({"type": "websocket.connect"})
        heard = [await client.receive_output(PATIENCE / 10) for _ in range(3)]
        await client.send_input({"type": "websocket.disconnect", "code": 1000})
        await client.wait(PATIENCE / 10)
        return [json.loads(each["text"])["type"] for each in heard[1:]]

    assert ends(async_to_sync(listen)) == ["ready", "revision"]


@pytest.mark.parametrize("sends", [0, 1, 2])
def test_a_socket_that_its_client_has_closed_logs_nothing(owner, caplog, sends):
    owner.remember(FACT)

    async def hang_up():
        events, sent = asyncio.Queue(), []
        events.put_nowait({"type": "websocket.connect"})

        async def send(message):
            sent.append(message)
            if len(sent) > sends:
                events.put_nowait({"type": "websocket.disconnect", "code": 1006})
                raise ConnectionError  # As ASGI asks of a server.

        await application(socket_scope(owner), events.get, send)

    async_to_sync(hang_up)()
    assert not caplog.records


@pytest.mark.service
def test_a_call_waits_for_a_worker_that_answers_and_does_the_work_once_none_does(owner, settings, monkeypatch):
    monkeypatch.setattr("memory.jobs.run.SECONDS_BETWEEN_ROLL_CALLS", 0)
    monkeypatch.setattr("memory.waking.runners.wake_a_worker", lambda: None)
    monkeypatch.setattr(roll_call, "SECONDS_TO_ANSWER", 1)
    answers = []

    def roll_call_with_a_worker_at_first():
        assert not Claim.objects.exists()
        worker = threading.Thread(target=roll_call.answer_roll_calls if not answers else None)
        worker.start()
        answers.append(roll_call.a_worker_answers())
        worker.join()
        return answers[-1]

    monkeypatch.setattr("memory.jobs.run.a_worker_answers", roll_call_with_a_worker_at_first)
    with Redis() as redis:
        settings.REDIS_URL = redis.url
        assert ends(lambda: owner.remember(FACT))["fact_count"] == 1
    assert answers == [True, False]


@pytest.mark.service
def test_doctor_sees_a_worker_in_the_middle_of_a_job_and_not_once_it_is_killed(tmp_path, settings):
    with Redis() as redis:
        settings.REDIS_URL, options = redis.url, {"command": SCRIPTED, "REDIS_URL": redis.url, **NO_MODELS}
        with Server(tmp_path, **options) as server, Process(tmp_path, "worker", ready="is ready", **options):
            caller = Caller.over_http(server.url, server.key)
            caller.create_dataset()
            job = caller.post("/remember", text=" ".join(f"K{number} is hot." for number in range(50_000)))
            eventually(lambda: caller.get(f"/jobs/{job['id']}")["state"] == "running")
            assert [*doctor._broker()][-1].text == "A worker is alive."
            assert caller.get(f"/jobs/{job['id']}")["state"] == "running"
        assert [*doctor._broker()][-1].text.startswith("No worker is alive")


@pytest.mark.sqlite
def test_a_log_of_11_000_messages_fits_in_the_variables_of_a_stock_sqlite(owner):
    connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    said = [{"role": "assistant", "id": number, "content": f"Reply {number}."} for number in range(10_999)]
    log = "\n".join(map(json.dumps, [*said, {"role": "user", "content": FACT}])).encode()
    try:
        path = f"/api/v1/datasets/{owner.dataset}/files"
        job = owner.client.post(path, {"files": SimpleUploadedFile("log.jsonl", log)}).json()
        # Reading the assistant's words would take a minute, and make no fact.
        Document.objects.filter(speaker="assistant").update(read=True)
        while run_next_batch():
            pass
        receipt = owner.get(f"/jobs/{job['id']}")["receipt"]
        assert (len(receipt["documents"]), receipt["fact_count"]) == (11_000, 1)
        assert Document.objects.filter(pk__in=range(100_000), job__in=range(100_000)).count() == 11_000
        assert Document.objects.filter(speaker__in=["user", *map(str, range(40_000))]).count() == 1
    finally:
        connection.close()
