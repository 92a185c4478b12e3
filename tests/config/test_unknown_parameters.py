import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from memory.models import Document
from tests.routes import furnish, routes

pytestmark = pytest.mark.scripted


def refusal(response):
    assert response.status_code == 422, response.content
    return response.json()["field"]


def note():
    return SimpleUploadedFile("note.txt", b"The depot is in Leeds.")


def test_every_route_refuses_an_unknown_query_parameter_by_its_name(owner):
    values = furnish(owner) | {"story": "two-reports"}
    before = owner.get("")
    for route in routes():
        response = route.call(owner.client, values, {"speakr": "ana"})
        assert (response.status_code, response.json()["field"]) == (422, "speakr"), route
    assert owner.get("") == before


def test_the_refusal_says_what_the_route_takes(owner):
    cause = owner.request("GET", "/export?speaker=ana").json()["cause"]
    assert cause == "There is no query parameter 'speaker' here. This takes `end_user`, `key`."


def test_a_parameter_may_be_repeated_only_where_it_is_a_list(owner):
    assert refusal(owner.request("GET", "/facts?state=refuted&state=alive")) == "state"
    assert owner.get("/conflicts?id=1&id=2")["count"] == 0


def test_a_caller_with_no_key_learns_nothing_of_the_parameters(owner, client):
    assert client.get(f"/api/v1/datasets/{owner.dataset}/facts?speakr=ana").status_code == 401


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"sorce": "a"}, "sorce"),
        ({"more": note()}, "more"),
        ({"paths": note()}, "paths"),
        ({"wait": [0, 1]}, "wait"),
    ],
)
def test_a_form_with_an_unknown_or_repeated_field_stores_nothing(owner, fields, named):
    assert refusal(owner.client.post(f"/api/v1/datasets/{owner.dataset}/files", {"files": note(), **fields})) == named
    assert not Document.objects.exists()


def test_a_route_with_no_body_refuses_one_that_says_something(owner):
    assert refusal(owner.request("DELETE", "", {"preview": True})) == "preview"
    assert refusal(owner.request("GET", "/export", {"end_user": "ana"})) == "end_user"
    assert owner.request("DELETE", "", {}).status_code == 204


def test_json_sent_as_curl_labels_it_is_not_taken_for_a_form(owner):
    path, body = f"/api/v1/datasets/{owner.dataset}/remember", '{"text": "The depot is in Leeds."}'
    assert owner.client.post(path, body, "application/x-www-form-urlencoded").status_code == 202
