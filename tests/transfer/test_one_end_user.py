import json

import pytest
from click.testing import CliRunner

from memory.models import Belief, Document
from operations.commands.data import export
from tests.transfer.test_end_users import say

pytestmark = pytest.mark.scripted

OTHERS_WORDS = ("Hull", "Durham", "Zanzibar", "Handbook", "OPENS")


@pytest.fixture
def second(owner):
    """Another key with an Ana of its own. The first has Ana, and ana who is somebody else."""
    second = owner.teammate("member")
    owner.remember("The shop OPENS at nine.", source="Handbook")
    owner.remember("The safe is in Zanzibar.", source="Handbook")
    say(owner, "Ana lives in Leeds.", "Ana")
    say(owner, "The shop opens at nine.", "Ana", shared=True)
    say(owner, "Bo lives in Hull.", "ana")
    say(second, "Cy lives in Durham.", "Ana")
    owner.ask("Always answer in bullet points.", end_user="Ana", session_id="talk")
    owner.ask("Always answer in Hull.", end_user="ana", session_id="talk")
    answer = owner.ask("Where is the safe?", end_user="Ana", session_id="talk")
    assert "Zanzibar" in answer["answer"]
    owner.call("PUT", f"/answers/{answer['qa_id']}/feedback", {"score": 5, "text": "Spot on."})
    return second


def test_it_holds_all_that_they_said_and_nothing_of_anybody_elses(owner, second):
    assert Belief.objects.filter(text__icontains="opens").count() == 1, "Their shared words confirm another's fact"
    response = owner.request("GET", "/export?end_user=Ana&key=owner")
    assert not [words for words in OTHERS_WORDS if words in response.content.decode()]
    said = response.json()
    assert [(each["text"], each["shared"]) for each in said["documents"]] == [
        ("Ana lives in Leeds.", False),
        ("The shop opens at nine.", True),
    ]
    (passage,) = said["documents"][1]["passages"]
    assert [(fact["text"], fact["state"]) for fact in passage["facts"]] == [(passage["quote"], "alive")]
    rule, question = said["sessions"][-1]["messages"]
    assert (rule["rating"], question["text"], question["rating"]["text"]) == (None, "Where is the safe?", "Spot on.")
    assert {each["content"] for each in said["guidance"]} == {"Always answer in bullet points."}


def test_one_who_only_asked_is_listed_and_exported_too(owner):
    owner.teammate("reader").ask("Is lithium safe?", end_user="bo")
    assert [each["end_user"] for each in owner.get("/end-users")["items"]] == ["bo"]
    assert owner.get("/export?end_user=bo")["sessions"][0]["messages"][0]["text"] == "Is lithium safe?"
    owner.post("/speakers/erase", end_user="bo")
    assert not owner.get("/end-users")["items"]


def test_what_was_withdrawn_is_still_theirs_and_what_was_erased_is_gone(owner, second):
    private, shared = Document.objects.filter(sent_for__name="Ana", sender__api_key__name="owner").order_by("pk")
    owner.post(f"/documents/{private.pk}/withdraw")
    owner.post(f"/documents/{shared.pk}/erase")
    (left,) = owner.get("/export?end_user=Ana&key=owner")["documents"]
    assert (left["text"], left["state"]) == ("Ana lives in Leeds.", "withdrawn")


@pytest.mark.parametrize(
    ("query", "status", "field"),
    [
        ("end_user=Ana", 422, "key"),
        ("end_user=ANA", 404, "end_user"),
        ("end_user=", 422, "end_user"),
        ("end_user=%20", 422, "end_user"),
        ("end_user=ana&end_user=", 422, "end_user"),
        ("end_user=ana&key=", 422, "key"),
        ("key=owner", 422, "end_user"),
        ("speaker=ana", 422, "speaker"),
    ],
)
def test_an_export_that_names_nobody_clearly_is_refused_and_never_widened(owner, query, status, field):
    say(owner, "Ana lives in Leeds.", "Ana")
    say(owner.teammate("member"), "Cy lives in Durham.", "Ana")
    response = owner.request("GET", f"/export?{query}")
    assert (response.status_code, response.json()["field"]) == (status, field)


def test_the_command_writes_the_same_and_refuses_to_widen_it(owner, second, tmp_path, monkeypatch):
    monkeypatch.setattr("operations.commands.data.open_store", lambda: None)

    def run(file, *options):
        return CliRunner().invoke(export, [str(tmp_path / file), "-d", owner.dataset, *options])

    assert run("ana.json", "--end-user", "Ana", "--key", second.key[:11]).exit_code == 0
    assert [each["text"] for each in json.loads((tmp_path / "ana.json").read_text())["documents"]] == [
        "Cy lives in Durham."
    ]
    assert run("empty.json", "--end-user", "").exit_code
    assert run("keyed.json", "--key", "owner").exit_code
    assert run("graph.html", "--end-user", "ana").exit_code
    assert [file.name for file in tmp_path.iterdir()] == ["ana.json"]
