"""Who may open which page."""

import pytest
from django.contrib.auth.models import User

from memory.access.roles import grant
from memory.models import Dataset

pytestmark = pytest.mark.scripted


@pytest.fixture
def reader(db, client):
    user = User.objects.create_user("rita", password="a long passphrase")
    grant(Dataset.objects.create(name="ours"), user, "reader")
    Dataset.objects.create(name="theirs")
    client.force_login(user)
    return client


def test_a_visitor_signs_in_and_lands_on_the_page_they_asked_for(reader):
    reader.logout()
    form = reader.get("/datasets/ours/graph").url
    assert "do not match" in reader.post(form, {"username": "rita", "password": "wrong"}).text
    assert reader.post(form, {"username": "rita", "password": "a long passphrase"}).url == "/datasets/ours/graph"


def test_a_spent_link_says_how_to_get_another(db, client):
    page = client.get("/sign-in/spent", follow=True).text
    assert "Each link works once" in page
    assert "revisor user NAME" in page


def test_a_reader_is_offered_only_what_a_reader_may_do(reader):
    page = reader.get("/datasets/ours/chat").text
    assert "/datasets/ours/graph" in page
    assert "/datasets/ours/review" not in page
    assert "Add a document" not in page
    assert "New dataset" not in reader.get("/").text


def test_another_teams_dataset_looks_like_none(reader):
    assert reader.get("/datasets/theirs/chat").status_code == 404
    assert "theirs" not in reader.get("/").text
