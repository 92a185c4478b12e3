import httpx
import pytest

from language.engine.hub import ModelUnavailableError, locate
from language.limits import MAX_TEXT_CHARACTERS

pytestmark = pytest.mark.scripted


@pytest.mark.parametrize(
    ("body", "status", "field", "cause"),
    [
        ({"text": " \n"}, 422, "text", "empty"),
        ({}, 422, "text", "Send `text`"),
        ({"text": "\0\0"}, 422, "text", "empty"),
        ({"text": "a\ud83d"}, 422, "text", ""),
        ({"text": "Fine.", "observed_at": "31/02/2025"}, 422, "observed_at", "2025-03-31"),
        ({"text": "Fine.", "observed_at": "2025-02-31"}, 422, "observed_at", "not a date"),
        ({"text": "Fine.", "observed_at": 20250101}, 422, "observed_at", "not a date"),
        ({"text": "Fine.", "observedAt": "2025-02-01"}, 422, "observedAt", "not permitted"),
        ({"documents": [{"text": "Fine."}, {"text": ""}]}, 422, "documents.1.text", "empty"),
        ({"documents": [{"text": "Fine."}], "source": "memo"}, 422, "source", "inside each document"),
        ({"documents": []}, 422, "documents", "at least 1"),
        ({"text": "a" * (MAX_TEXT_CHARACTERS + 1)}, 413, "text", "1,000,000"),
    ],
)
def test_a_bad_document_is_refused_by_field_and_cause_and_stores_nothing(owner, body, status, field, cause):
    response = owner.request("POST", "/remember", body)
    assert (response.status_code, response.json()["field"]) == (status, field)
    assert cause in response.json()["cause"]
    assert owner.get("/documents")["count"] == 0


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "field"),
    [
        ("POST", "/api/v1/datasets/absent/recall", {"query": "Who?"}, 404, "dataset"),
        ("POST", "/api/v1/datasets", {"name": "two words"}, 422, "name"),
        ("POST", "/api/v1/datasets", {"name": "fine", "policy": "newest"}, 422, "policy"),
        ("POST", "/recall", {"query": ""}, 422, "query"),
        ("POST", "/recall", {"query": "Who?", "feedback_influence": 2}, 422, "feedback_influence"),
        ("POST", "/recall", ["Who?"], 422, "body"),
        ("GET", "/facts?state=dead", None, 422, "state"),
        ("GET", "/facts?limit=0", None, 422, "limit"),
        ("GET", f"/jobs/{10**30}", None, 404, "job"),
        ("GET", "/nothing", None, 404, "path"),
    ],
)
def test_an_error_is_json_that_names_the_field(owner, method, path, body, status, field):
    response = owner.request(method, path, body)
    assert (response.status_code, response.json()["field"]) == (status, field)


def test_a_stray_nul_reads_as_a_space(owner):
    (fact,) = owner.remember("Fenn Bridge is 80\0metres long.")["facts"]
    assert fact["text"] == "Fenn Bridge is 80 metres long."


def test_a_name_in_use_is_refused(owner):
    assert owner.request("POST", "/api/v1/datasets", {"name": owner.dataset}).status_code == 409


def test_broken_json_is_called_that(owner):
    response = owner.client.post(f"/api/v1/datasets/{owner.dataset}/remember", "{oops", "application/json")
    assert response.status_code == 400
    assert "not valid JSON" in response.json()["cause"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused_with_the_limit(server, remote, chunked):
    megabytes = [b" " * 2**20] * 52
    response = httpx.post(
        f"{server.url}/api/v1/datasets/{remote.dataset}/remember",
        content=iter(megabytes) if chunked else b"".join(megabytes),
        headers={"Authorization": f"Bearer {remote.key}"},
        timeout=60,
        trust_env=False,
    )
    assert response.status_code == 413
    assert "50 MB" in response.json()["cause"]


def test_a_model_that_cannot_be_downloaded_is_named(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelUnavailableError, match="nobody/nothing could not be downloaded"):
        locate("nobody/nothing")
