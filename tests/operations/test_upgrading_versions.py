"""What version 0.1.0 stored, under today's rules for files, versions and dates."""

from datetime import UTC, datetime

import pytest
from django.db.models import F

from memory.jobs.run import run_next_batch
from memory.models import Belief, Dataset, Document, File
from operations.upgrading import upgrade
from tests.memory.test_order import LEEDS, YORK
from tests.memory.test_versions import ANN, DOCK, GATE, TOM, alive, log, only, upload

pytestmark = pytest.mark.scripted


def upgraded(caller):
    Dataset.objects.update(upgrade_due=True)
    upgrade(Dataset.objects.get(name=caller.dataset))
    while run_next_batch():
        pass


def as_released(caller, path, text, key="", **fields):
    """A file's document, as 0.1.0 stored it."""
    return only(caller.remember(text, source=path.rpartition("/")[2], external_id=path + key, **fields))["id"]


def test_the_documents_of_files_get_their_files_and_are_known_when_sent_again(owner):
    old = as_released(owner, "C#/notes.md", "The crane is red.")
    first, second = as_released(owner, "C#/notes.md", GATE), as_released(owner, "notes.md", DOCK)
    messages = [as_released(owner, "log.jsonl", f"The tug is {key}.", f"#{key}", speaker="Ada") for key in "ab"]
    pasted = only(owner.remember("The hull is sound.", source="survey", external_id="survey"))["id"]
    owner.post("/sources/trust", source="notes.md", trust=0.9)
    upgraded(owner)

    files = dict(Document.objects.values_list("pk", "file"))
    assert (files[pasted], files[messages[0]]) == (None, files[messages[1]])
    assert len({files[pk] for pk in (old, first, second, *messages)}) == File.objects.count() == 4
    listed = {each["path"]: each["source"] for each in owner.get("/files")["items"]}
    assert listed == {"C#/notes.md": "notes.md", "notes.md": "notes (2).md", "log.jsonl": "log.jsonl"}
    assert [each["trust"] for each in owner.get("/sources?q=notes")["items"]] == [0.9, 0.9]
    assert owner.request("GET", f"/files/{files[second]}/original").status_code == 404

    assert only(upload(owner, "notes.md", DOCK))["id"] == second
    assert only(upload(owner, "notes.md", GATE, "C#/notes.md"))["id"] == first
    assert owner.request("GET", f"/files/{files[second]}/original").getvalue() == DOCK.encode()
    receipt = upload(owner, "log.jsonl", log(b="The tug is b."), "log.jsonl")
    assert (only(receipt)["duplicate"], [each["id"] for each in receipt["replaced"]]) == (True, messages[:1])


@pytest.mark.parametrize("future", [LEEDS, "The user lives in Leeds."])
def test_a_statement_dated_in_the_future_gives_way_to_the_changes_that_it_beat(owner, monkeypatch, future):
    with monkeypatch.context() as patch:
        patch.setattr("memory.actions.rows._said_at", lambda each: each.observed_at or each.document.recorded_at)
        owner.remember(future, observed_at="2062-01-01")
        owner.remember(YORK)
    assert future in alive(owner)
    upgraded(owner)
    assert (alive(owner), owner.conflicts()) == ([YORK], [])
    assert only(owner.remember(future, observed_at="2062-01-01"))["duplicate"]
    assert Document.objects.filter(observed_at=datetime(2062, 1, 1, tzinfo=UTC), observed_at__gt=F("recorded_at"))


def test_what_returned_when_a_version_left_its_successor_out_is_superseded_again(owner):
    owner.remember(ANN)
    for text in (TOM, DOCK):
        as_released(owner, "news.md", text)
    Belief.objects.filter(text=ANN).update(state="alive", successor=None)
    upgraded(owner)
    assert alive(owner) == [DOCK]
