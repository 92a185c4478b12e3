import json
import socket
import subprocess

import httpx
import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from memory.live.socket import ACCESS_ENDED
from tests.harness import PATIENCE, Caller, Process, Server, eventually


def follow(server, caller, query="", **headers):
    headers = headers or {"Authorization": f"Bearer {caller.key}"}
    url = f"{server.url.replace('http', 'ws')}/ws/datasets/{caller.dataset}{query}"
    return connect(url, additional_headers=headers, proxy=None)


def read_until(connection, wanted):
    messages = []
    while not messages or not wanted.items() <= messages[-1].items():
        messages.append(json.loads(connection.recv(PATIENCE)))
    return messages


def test_the_embedded_runner_reports_progress_and_revisions(server, remote):
    with follow(server, remote) as connection:
        job = remote.post("/remember", text="Fenn Bridge is 80 metres long.")
        messages = read_until(connection, {"type": "job", "id": job["id"], "state": "done"})
    (revision,) = (message for message in messages if message["type"] == "revision")
    assert {"belief", "entity", "passage", "document"} == {change["kind"] for change in revision["changes"]}


def test_an_old_snapshot_plus_the_revisions_since_equals_a_fresh_one(server, remote):
    remote.remember("Fenn Bridge is 80 metres long.", source="a")
    snapshot = remote.get("/graph")
    remote.remember("Fenn Bridge is 95 metres long.", source="b")
    remote.remember("Correction: Fenn Bridge is 95 metres long.", source="c")
    fresh = remote.get("/graph")
    with follow(server, remote, f"?after={snapshot['revision']}") as connection:
        messages = read_until(connection, {"type": "revision", "number": fresh["revision"]})
    beliefs = {belief["id"]: belief for belief in snapshot["beliefs"]}
    for change in (change for message in messages for change in message.get("changes", [])):
        if change["kind"] == "belief":
            beliefs.setdefault(change["id"], {}).update(change["after"])
    replayed = {pk: (belief["state"], belief["disputed"]) for pk, belief in beliefs.items()}
    assert replayed == {belief["id"]: (belief["state"], belief["disputed"]) for belief in fresh["beliefs"]}
    assert ("superseded", False) in replayed.values()


def test_a_cookie_opens_a_socket_only_from_our_own_origin(server, remote):
    cookie = f"revisor_session={httpx.get(server.link_for('owner'), trust_env=False).cookies['revisor_session']}"
    with follow(server, remote, Cookie=cookie, Origin=server.url) as connection:
        assert read_until(connection, {"type": "ready"})
    for headers in ({"Origin": "http://evil.example"}, {"Origin": "http://127.0.0.1:1"}, {}):
        with pytest.raises(InvalidStatus):
            follow(server, remote, Cookie=cookie, **headers)


def test_an_outsider_gets_no_socket_and_a_revoked_key_loses_its_own(server, remote):
    with pytest.raises(InvalidStatus):
        follow(server, remote, Authorization=f"Bearer {server.run('key', 'create', 'outsider')}")
    key = server.run("key", "create", "guest", "--dataset", remote.dataset, "--role", "reader")
    with follow(server, remote, Authorization=f"Bearer {key}") as connection:
        server.run("key", "revoke", key[:11])
        with pytest.raises(ConnectionClosedError) as closed:
            read_until(connection, {"type": "never"})
    assert closed.value.rcvd.code == ACCESS_ENDED


@pytest.fixture
def redis_url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        eventually(lambda: subprocess.run(["redis-cli", "-p", str(port), "ping"], capture_output=True).returncode == 0)
        yield f"redis://127.0.0.1:{port}/0"
        process.kill()


@pytest.mark.service
def test_a_real_workers_change_reaches_a_real_socket_through_redis(tmp_path, redis_url):
    import redis

    with Server(tmp_path, REDIS_URL=redis_url) as server, redis.Redis.from_url(redis_url).pubsub() as wire:
        caller = Caller.over_http(server.url, server.key)
        caller.create_dataset()
        with follow(server, caller) as connection:
            first = caller.post("/remember", text="Fenn Bridge is 80 metres long.", source="a")
            assert caller.ask("How long is Fenn Bridge?")["pending_checks"] == 1
            assert caller.get(f"/jobs/{first['id']}")["state"] == "queued", "With Redis the server runs no jobs"
            wire.psubscribe("*dataset-*")
            with Process(tmp_path, "worker", ready="ready", REDIS_URL=redis_url):
                read_until(connection, {"type": "job", "id": first["id"], "state": "done"})
                assert eventually(lambda: wire.get_message(ignore_subscribe_messages=True)), "The worker published"
                assert len(caller.remember("Fenn Bridge is 95 metres long.", source="b")["conflicts"]) == 1
                revision = read_until(connection, {"type": "revision", "number": 2})[-1]
    assert any(change["kind"] == "conflict" and change["after"]["status"] == "open" for change in revision["changes"])
