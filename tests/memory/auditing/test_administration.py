"""Changes of settings, members and keys, in the audit."""

import json
import re
from contextlib import asynccontextmanager

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from config.asgi import application
from memory.access import credentials
from memory.live.socket import ACCESS_ENDED
from memory.models import Dataset
from tests.harness import PATIENCE

pytestmark = pytest.mark.scripted

STORY = [
    "The policy went from flag to latest. The threshold to take effect went from 0.6 to 0.7.",
    "The influence of ratings went from 0.2 to 0.5.",
    "zelda was added as member, invited by owner.",
    "zelda went from member to analyst.",
    "zelda was removed, having been analyst.",
    "The key zbot was added as reader.",
    "The key zbot got a new secret.",
    "The key zbot was revoked. Its role was reader.",
]


def administer(admin):
    admin.call("PATCH", "", {"policy": "latest", "effect_threshold": 0.7, "suspect_threshold": 0.4})
    admin.call("PATCH", "", {"policy": "latest"})
    admin.call("PUT", "/dial", {"feedback_influence": 0.5})
    guest = Client()
    guest.force_login(User.objects.create_user("zelda"))
    guest.post(admin.post("/invitations")["link"])
    member = f"/members/{admin.get('/members')['items'][0]['id']}"
    admin.call("PATCH", member, {"role": "analyst"})
    admin.call("DELETE", member)
    key = f"/keys/{admin.post('/keys', name='zbot', role='reader')['id']}"
    admin.post(f"{key}/rotate")
    admin.call("DELETE", key)


def story(caller):
    return [re.sub(r" \(rv_\w+\)", "", each["text"]) for each in reversed(caller.get("/changes")["administration"])]


@asynccontextmanager
async def socket_of(caller):
    """From the first revision on."""
    scope = {"type": "websocket", "path": f"/ws/datasets/{caller.dataset}", "query_string": b"after=0"}
    scope["headers"] = [(b"authorization", f"Bearer {caller.key}".encode())]
    socket = ApplicationCommunicator(application, scope)
    await socket.send_input({"type": "websocket.connect"})
    assert (await socket.receive_output(PATIENCE))["type"] == "websocket.accept"
    assert "ready" in (await socket.receive_output(PATIENCE))["text"]
    yield socket
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(PATIENCE)


@pytest.fixture
def boss(client):
    client.force_login(credentials.owner())
    return client


def test_each_change_is_a_revision_that_is_worded_and_survives_an_export(owner):
    assert owner.get("")["revision"] == 0
    administer(owner)
    assert story(owner) == STORY
    first = owner.get("/revisions/1")
    assert (first["cause"], first["actor"][:5]) == ("configure_dataset", "owner")
    assert first["changes"][0]["before"] == {"policy": "flag", "effect_threshold": 0.6}
    assert "- zelda went from member to analyst. (by owner" in owner.request("GET", "/changes.md").text
    export = SimpleUploadedFile("export.jsonl", owner.request("GET", "/export").getvalue())
    assert owner.client.post("/api/v1/imports", {"file": export, "name": "copy"}).status_code == 201
    owner.dataset = "copy"
    assert story(owner) == STORY


def test_none_can_be_undone_and_none_disturbs_the_past(owner):
    owner.remember("Fenn Bridge is 80 metres long.")
    then = owner.get("")["revision"]
    administer(owner)
    last = owner.get("")["revision"]
    owner.remember("Fenn Bridge is now 95 metres long.")
    for number in range(then + 1, last + 1):
        assert owner.request("POST", f"/revisions/{number}/undo", {}).status_code == 409
        assert "80" in owner.ask("How long is Fenn Bridge?", as_of=number)["answer"]
        assert [each["state"] for each in owner.get(f"/graph?as_of={number}")["beliefs"]] == ["alive"]


@pytest.mark.parametrize(("role", "told"), [("reader", False), ("member", False), ("analyst", True)])
def test_only_those_who_read_the_audit_learn_names_from_the_socket_or_the_graph(owner, role, told):
    listener = owner.teammate(role)
    administer(owner)

    async def listen():
        async with socket_of(listener) as socket:
            return [json.loads((await socket.receive_output(PATIENCE))["text"]) for _ in STORY]

    heard = async_to_sync(listen)()
    assert [each["number"] for each in heard] == list(range(1, len(STORY) + 1))
    assert [name in str(heard) for name in ("zelda", "zbot", "owner")] == [told] * 3
    assert ("zelda" in str(listener.get("/graph?as_of=3"))) == told


def test_rotating_a_key_closes_its_open_socket(owner):
    listener = owner.teammate("reader")
    key = owner.get("/keys")["items"][-1]["id"]

    async def listen():
        async with socket_of(listener) as socket:
            await sync_to_async(owner.post)(f"/keys/{key}/rotate")
            return await socket.receive_output(PATIENCE)

    assert async_to_sync(listen)() == {"type": "websocket.close", "code": ACCESS_ENDED}


def test_a_setting_that_has_changed_since_it_was_seen_is_not_overwritten(owner):
    owner.call("PATCH", "", {"policy": "review"})
    stale = owner.request("PATCH", "", {"policy": "latest", "effect_threshold": 0.9, "seen": {"policy": "flag"}})
    assert (stale.status_code, stale.json()["field"], owner.get("")["effect_threshold"]) == (409, "policy", 0.6)
    saved = owner.call("PATCH", "", {"effect_threshold": 0.9, "seen": {"effect_threshold": 0.6}})
    assert (saved["policy"], saved["effect_threshold"], saved["revision"]) == ("review", 0.9, 2)
    assert owner.request("PATCH", "", {"policy": "review", "seen": {"policy": "flag"}}).status_code == 200


def test_a_form_left_open_in_django_admin_reverts_nothing_and_is_audited(owner, boss):
    page = f"/admin/memory/dataset/{Dataset.objects.get().pk}/change/"
    shown = dict(re.findall(r'name="initial-(\w+)" value="([^"]*)"', boss.get(page).text))
    form = shown | {f"initial-{name}": value for name, value in shown.items()}
    owner.call("PATCH", "", {"policy": "review"})
    assert "Nothing was saved" in boss.post(page, form | {"policy": "trust"}, follow=True).text
    boss.post(page, form | {"effect_threshold": "0.8"})
    assert story(owner)[1:] == ["The threshold to take effect went from 0.6 to 0.8."]


def test_members_and_keys_changed_in_django_admin_are_audited(owner, boss):
    ana, key = User.objects.create_user("ana"), credentials.user_of_key(owner.teammate("reader").key).api_key
    boss.post("/admin/memory/membership/add/", {"dataset": Dataset.objects.get().pk, "user": ana.pk, "role": "reader"})
    removal = {"action": "delete_selected", "post": "yes", "_selected_action": ana.memberships.get().pk}
    boss.post("/admin/memory/membership/", removal)
    boss.post("/admin/memory/apikey/", {"action": "revoke", "_selected_action": key.pk})
    assert story(owner) == [
        "ana was added as reader.",
        "ana was removed, having been reader.",
        "The key reader was revoked. Its role was reader.",
    ]


def test_an_invitation_carries_the_servers_public_address(owner, settings):
    settings.PUBLIC_URL = "https://memory.example.org"
    assert owner.post("/invitations")["link"].startswith("https://memory.example.org/join/")
