"""People, invitations, keys and settings, as a dataset's admin manages them."""

from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from memory.access.credentials import create_key, owner
from memory.access.roles import grant, role_in
from memory.models import Dataset
from memory.models.invitations import Invitation

pytestmark = pytest.mark.scripted

OURS = "/api/v1/datasets/ours"
JSON = "application/json"
PASSWORDS = {"password1": "a long passphrase", "password2": "a long passphrase"}


@pytest.fixture(autouse=True)
def ours(db, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return Dataset.objects.create(name="ours")


def signed_in(user, dataset=None, role="admin"):
    client = Client()
    client.user = User.objects.create_user(user) if isinstance(user, str) else user
    if dataset:
        grant(dataset, client.user, role)
    client.force_login(client.user)
    return client


@pytest.fixture
def ada(ours):
    return signed_in("ada", ours)


def link_from(admin, role="member"):
    return urlsplit(admin.post(f"{OURS}/invitations", {"role": role}, JSON).json()["link"]).path


def path_of(admin, name, kind="members"):
    return next(
        f"{OURS}/{kind}/{each['id']}" for each in admin.get(f"{OURS}/{kind}").json()["items"] if each["name"] == name
    )


def with_key(key):
    return Client(headers={"Authorization": f"Bearer {key}"})


def test_an_invitation_makes_one_account_and_opening_it_spends_nothing(ada):
    link, guest = link_from(ada, "analyst"), Client()
    assert "Join ours" in guest.get(link).text
    assert "too short" in guest.post(link, {"username": "gus", "password1": "abc", "password2": "abc"}).text
    assert guest.post(link, {"username": "gus", **PASSWORDS}).url == "/datasets/ours/chat"
    assert guest.get(OURS).json()["role"] == "analyst"
    assert guest.post("/api/v1/datasets", {"name": "mine"}, JSON).status_code == 403
    assert Client().post(link, {"username": "late", **PASSWORDS}).status_code == 404
    assert not User.objects.filter(username="late").exists()


@pytest.mark.parametrize("name", ["bea", "BEA", "owner", "Assistant"])
def test_an_invitation_opens_nobody_elses_account(ada, name):
    bea = signed_in("bea", Dataset.objects.create(name="theirs"))
    guest = Client()
    assert "That name is taken" in guest.post(link_from(ada), {"username": name, **PASSWORDS}).text
    assert guest.get("/api/v1/datasets").status_code == 401
    assert bea.get(OURS).status_code == 404


def test_somebody_with_an_account_joins_under_it_and_never_loses_a_role(ada, ours):
    link, bea = link_from(ada, "reader"), signed_in("bea")
    ada.post(link)
    bea.post(link)
    assert (role_in(ours, ada.user), role_in(ours, bea.user)) == ("admin", "reader")


@pytest.mark.parametrize("end", ["cancelled", "expired", "its maker is removed", "its maker is demoted"])
def test_an_invitation_ends(ada, ours, end):
    link = link_from(signed_in("bea", ours), "admin")
    [waiting] = ada.get(f"{OURS}/invitations").json()["items"]
    assert link.rpartition("/")[2] not in str(waiting)
    if end == "cancelled":
        ada.delete(f"{OURS}/invitations/{waiting['id']}")
    elif end == "expired":
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif end == "its maker is removed":
        ada.delete(path_of(ada, "bea"))
    else:
        ada.patch(path_of(ada, "bea"), {"role": "analyst"}, JSON)
    assert signed_in("gus").post(link).status_code == 404
    assert ada.get(f"{OURS}/invitations").json()["count"] == 0


def test_the_last_person_who_is_admin_stays(ada, ours):
    create_key("bot", ours, "admin")
    signed_in("bea", ours, "member")
    herself = path_of(ada, "ada")
    assert "last admin" in ada.delete(herself).json()["cause"]
    assert ada.patch(herself, {"role": "reader"}, JSON).status_code == 409
    ada.patch(path_of(ada, "bea"), {"role": "admin"}, JSON)
    assert ada.delete(herself).status_code == 204
    assert ada.get(OURS).status_code == 404


def test_the_servers_owner_can_remove_the_last_admin_and_cannot_be_removed(ada, ours):
    boss = signed_in(owner())
    assert boss.patch(path_of(boss, "ada"), {"role": "reader"}, JSON).json()["role"] == "reader"
    grant(ours, ada.user, "admin")
    grant(ours, boss.user, "admin")
    assert ada.delete(path_of(ada, "owner")).status_code == 409


def test_a_key_is_shown_once_opens_one_dataset_and_is_revoked(ada):
    key = ada.post(f"{OURS}/keys", {"name": "bot", "role": "reader"}, JSON).json()["key"]
    bot = with_key(key)
    assert [(each["name"], each["role"]) for each in bot.get("/api/v1/datasets").json()["items"]] == [
        ("ours", "reader")
    ]
    assert key not in ada.get(f"{OURS}/keys").text
    ada.delete(path_of(ada, "bot", "keys"))
    assert bot.get(OURS).status_code == 401


def test_a_key_that_reaches_further_loses_only_this_dataset(ada, ours):
    bot = with_key(create_key("bot"))
    bot.post("/api/v1/datasets", {"name": "its-own"}, JSON)
    grant(ours, User.objects.get(api_key__name="bot"), "member")
    ada.delete(path_of(ada, "bot", "keys"))
    assert [each["name"] for each in bot.get("/api/v1/datasets").json()["items"]] == ["its-own"]
    [itself] = bot.get("/api/v1/datasets/its-own/keys").json()["items"]
    assert bot.delete(f"/api/v1/datasets/its-own/keys/{itself['id']}").status_code == 409
    assert ada.delete(f"{OURS}/keys/{itself['id']}").status_code == 404


def test_only_an_admin_manages_a_dataset(ada, ours):
    analyst = signed_in("ana", ours, "analyst")
    replies = [analyst.get(f"{OURS}/{kind}") for kind in ("members", "invitations", "keys")] + [
        analyst.post(f"{OURS}/invitations", {}, JSON),
        analyst.post(f"{OURS}/keys", {"name": "bot"}, JSON),
        analyst.patch(path_of(ada, "ana"), {"role": "admin"}, JSON),
        analyst.delete(path_of(ada, "ada")),
        analyst.patch(OURS, {"policy": "latest"}, JSON),
    ]
    assert {reply.status_code for reply in replies} == {403}


def test_policy_and_thresholds_change_together_or_not_at_all(ada):
    assert ada.patch(OURS, {"policy": "trust", "effect_threshold": 0.3}, JSON).json()["field"] == "suspect_threshold"
    assert ada.get(OURS).json()["policy"] == "flag"
    saved = ada.patch(OURS, {"policy": "trust", "effect_threshold": 0.8}, JSON).json()
    assert (saved["policy"], saved["effect_threshold"], saved["suspect_threshold"]) == ("trust", 0.8, 0.4)


def test_a_first_password_needs_no_old_one_and_a_second_does():
    boss = signed_in(owner())
    chosen = {"new_password1": "a long passphrase", "new_password2": "a long passphrase"}
    assert "is saved" in boss.post("/account", chosen, follow=True).text
    assert Client().login(username="owner", password="a long passphrase")
    assert "is required" in boss.post("/account", chosen).text
