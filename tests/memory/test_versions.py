"""Which documents and files are the same, which are versions, and what a version does."""

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from memory.models import File
from operations.commands import datasets
from tests.scripted import Scripted

pytestmark = pytest.mark.scripted

GATE, DOCK = "The gate code is 4417.", "The dock is in Hull."


def send(caller, *files, paths=None, wait=True):
    """Each file is (name, text)."""
    body = {"files": [SimpleUploadedFile(name, text.encode()) for name, text in files], "wait": wait}
    return caller.client.post(f"/api/v1/datasets/{caller.dataset}/files", body | ({"paths": paths} if paths else {}))


def upload(caller, name, text, path=None):
    response = send(caller, (name, text), paths=path and [path])
    assert response.status_code == 200, response.content
    return response.json()["receipt"]


def log(**messages):
    return "\n".join(f'{{"id": "{key}", "speaker": "Ada", "text": "{text}"}}' for key, text in messages.items())


def alive(caller):
    return sorted(fact["text"] for fact in caller.facts("alive"))


def texts(facts):
    return [fact["text"] for fact in facts]


def only(receipt):
    (document,) = receipt["documents"]
    return document


def test_two_files_of_one_name_are_two_files_and_two_sources(owner):
    first, second = (only(upload(owner, "notes.md", text)) for text in (GATE, DOCK))
    assert [fact["sources"] for fact in owner.facts("alive")] == [["notes.md"], ["notes (2).md"]]
    assert bytes(File.objects.get(pk=second["file_id"]).original) == DOCK.encode()
    again = [only(upload(owner, "notes.md", text)) for text in (GATE, DOCK)]
    assert [(each["id"], each["duplicate"]) for each in again] == [(first["id"], True), (second["id"], True)]
    assert File.objects.count() == 2


def test_files_of_one_name_are_told_apart_by_their_folders_and_a_version_keeps_its_source(owner):
    send(owner, ("notes.md", GATE), ("notes.md", DOCK), paths=["work/north/notes.md", "work/south/notes.md"])
    assert [fact["sources"] for fact in owner.facts()] == [["north/notes.md"], ["south/notes.md"]]
    edited = only(upload(owner, "notes.md", "The dock is in Goole.", "work/south/notes.md"))
    assert (edited["source"], alive(owner)) == ("south/notes.md", ["The dock is in Goole.", GATE])


def test_trusting_one_file_does_not_trust_its_namesake(owner):
    owner.create_dataset("trust")
    upload(owner, "notes.md", GATE)
    upload(owner, "notes.md", "The gate code is 9000.")
    owner.post("/sources/trust", source="notes.md", trust=0.9)
    assert alive(owner) == [GATE]


def test_a_file_sent_with_no_path_takes_a_version_under_its_external_id(owner):
    first = only(upload(owner, "notes.md", GATE))
    receipt = upload(owner, "notes.md", DOCK, first["external_id"])
    assert (alive(owner), only(receipt)["source"]) == ([DOCK], "notes.md")


@pytest.mark.parametrize("policy", ["flag", "review"])
def test_only_the_first_sender_or_an_analyst_sends_a_version(owner, policy):
    owner.create_dataset(policy)
    author, other = owner.teammate("member"), owner.teammate("member")
    author.remember(GATE, external_id="handbook")
    upload(author, "log.jsonl", log(a=DOCK, b="The crane is red."), "log.jsonl")
    before = alive(owner), owner.get("/documents")["count"], owner.get("/jobs")["count"]
    refused = [
        other.request("POST", "/remember", {"text": "ok", "external_id": "handbook"}),
        other.request("POST", "/remember", {"text": "ok", "external_id": "log.jsonl#a"}),
        send(other, ("log.jsonl", log(a=DOCK)), paths=["log.jsonl"]),
        send(other, ("log.jsonl", log(z="ok")), paths=["log.jsonl"]),
    ]
    assert [response.status_code for response in refused] == [403] * 4
    assert (alive(owner), owner.get("/documents")["count"], owner.get("/jobs")["count"]) == before
    assert only(other.remember(GATE, external_id="handbook"))["duplicate"]

    owner.teammate("analyst").remember("The gate code is 5000.", external_id="handbook")
    author.remember("The gate code is 6000.", external_id="handbook")
    assert [text for text in alive(owner) if "gate" in text] == ["The gate code is 6000."]


def test_a_file_that_may_not_be_replaced_is_named_and_the_rest_are_read(owner):
    upload(owner, "rules.md", GATE, "rules.md")
    files = ("rules.md", "ok"), ("dock.md", DOCK)
    receipt = send(owner.teammate("member"), *files, paths=["rules.md", ""]).json()["receipt"]
    assert ([each["source"] for each in receipt["unread"]], alive(owner)) == (["rules.md"], [DOCK, GATE])


def test_the_receipt_of_a_version_names_what_falls(owner):
    old = only(owner.remember(f"{GATE} {DOCK}", external_id="handbook"))
    receipt = owner.remember(DOCK, external_id="handbook")
    assert (texts(receipt["retired"]), receipt["retired_count"]) == ([GATE], 1)
    assert [each["id"] for each in receipt["replaced"]] == [old["id"]]

    upload(owner, "log.jsonl", log(a="The crane is red.", b="The tug is blue."), "log.jsonl")
    assert texts(upload(owner, "log.jsonl", log(a="The crane is red."), "log.jsonl")["retired"]) == ["The tug is blue."]


def test_a_version_dated_earlier_does_not_replace_a_later_one(owner):
    later = only(owner.remember(GATE, external_id="codes", observed_at="2026-03-01"))
    for is_retry in (False, True):
        receipt = owner.remember("The gate code is 1000.", external_id="codes", observed_at="2024-03-01")
        assert (only(receipt)["state"], only(receipt)["duplicate"]) == ("replaced", is_retry)
        assert "later version" in only(receipt)["note"]
        assert (alive(owner), receipt["retired"], owner.get("/conflicts")["count"]) == ([GATE], [], 0)
    assert owner.get(f"/documents/{only(receipt)['id']}")["latest_version_id"] == later["id"]

    owner.post(f"/documents/{later['id']}/withdraw")
    owner.remember("The gate code is 1000.", external_id="codes", observed_at="2024-03-01")
    assert alive(owner) == ["The gate code is 1000."]


def test_a_file_dated_earlier_replaces_no_part_of_a_later_one(owner):
    upload(owner, "codes.md", f"# Codes, 1 March 2026\n\n{GATE}", "codes.md")
    upload(owner, "codes.md", f"# Codes, 1 March 2024\n\n{DOCK}", "codes.md")
    assert (owner.fact("gate")["state"], owner.fact("dock")["state"]) == ("alive", "refuted")
    assert only(upload(owner, "codes.md", f"# Codes, 1 March 2026\n\n{GATE}", "codes.md"))["duplicate"]


def test_the_same_text_under_two_external_ids_outlives_an_edit_of_one(owner):
    assert not any(only(owner.remember(GATE, external_id=name))["duplicate"] for name in ("a", "b"))
    owner.remember(DOCK, external_id="a")
    assert alive(owner) == [DOCK, GATE]


def test_a_call_that_goes_through_versions_can_be_retried(owner):
    documents = [{"text": text, "external_id": "a"} for text in (GATE, DOCK)]
    for _ in range(2):
        owner.post("/remember", documents=documents, wait=True)
        assert (alive(owner), owner.get("/documents")["count"]) == ([DOCK], 2)


def test_an_external_id_may_be_a_thousand_characters_of_any_script(owner):
    name = "".join(chr(0x4E00 + at * 7919 % 20000) for at in range(1000))
    for text in (GATE, DOCK):
        owner.remember(text, external_id=name)
    assert alive(owner) == [DOCK]


@pytest.mark.parametrize("external_id", ["", "profile"])
def test_the_words_and_ids_of_one_end_user_never_meet_anothers(owner, external_id):
    other_key = owner.teammate("member")
    senders = [
        (owner, {}),
        (owner, {"end_user": "ana"}),
        (owner, {"end_user": "Ana"}),
        (owner, {"end_user": "ana", "shared": True}),
        (other_key, {"end_user": "ana"}),
    ]
    for is_retry in (False, True):
        for caller, whose in senders:
            receipt = caller.remember(GATE, speaker="user", external_id=external_id, **whose)
            assert (only(receipt)["duplicate"], only(receipt)["state"], receipt["replaced"]) == (
                is_retry,
                "standing",
                [],
            )
    receipt = other_key.remember(DOCK, speaker="user", external_id=external_id, end_user="ana")
    assert len(receipt["replaced"]) == bool(external_id)


def test_the_old_parts_of_a_file_stand_until_all_of_the_new_version_is_read(owner, monkeypatch):
    upload(owner, "log.jsonl", log(a=GATE, b=DOCK, c="The tug is blue."), "log.jsonl")
    edited = log(a="The crane is red.", c="The tug is blue.", d=f"{GATE} The hull is sound.")
    extract = Scripted._claims
    with monkeypatch.context() as patch:
        patch.setattr(
            Scripted, "_claims", lambda self, passage: 1 / ("hull" not in passage.text) and extract(self, passage)
        )
        patch.setattr("memory.actions.ingest.CHARACTERS_READ", 1)
        assert send(owner, ("log.jsonl", edited), paths=["log.jsonl"]).status_code == 503
    assert alive(owner) == ["The crane is red.", DOCK, GATE, "The tug is blue."]

    receipt = upload(owner, "log.jsonl", edited, "log.jsonl")
    assert alive(owner) == ["The crane is red.", GATE, "The hull is sound.", "The tug is blue."]
    assert texts(receipt["retired"]) == [DOCK]
    assert len({each["file_id"] for each in receipt["documents"]}) == 1


def test_a_part_that_a_version_leaves_out_is_no_rival_of_that_version(owner):
    upload(owner, "log.jsonl", log(a=GATE), "log.jsonl")
    upload(owner, "log.jsonl", log(b="The gate code is 5000."), "log.jsonl")
    assert (alive(owner), owner.get("/conflicts")["count"]) == (["The gate code is 5000."], 0)


@pytest.mark.parametrize("path", [None, "notes.md"])
def test_a_withdrawn_file_returns_when_an_analyst_uploads_it_and_not_when_a_member_does(owner, path):
    member = owner.teammate("member")
    owner.post(f"/documents/{only(upload(member, 'notes.md', GATE, path))['id']}/withdraw")
    sent = only(upload(member, "notes.md", GATE, path))
    assert (sent["state"], "analyst" in sent["note"], alive(owner)) == ("withdrawn", True, [])

    sent = only(upload(owner, "notes.md", GATE, path))
    assert (sent["state"], sent["duplicate"], "stands again" in sent["note"]) == ("standing", False, True)
    assert (alive(owner), owner.get("/documents")["count"]) == ([GATE], 1)
    assert owner.get("/revisions")["items"][0]["cause"] == "restore_file"


def test_a_message_that_was_withdrawn_alone_stays_so_when_its_log_grows(owner):
    first = upload(owner, "log.jsonl", log(a=GATE, b=DOCK), "log.jsonl")["documents"][0]
    owner.post(f"/documents/{first['id']}/withdraw")
    upload(owner, "log.jsonl", log(a=GATE, b=DOCK, c="The tug is blue."), "log.jsonl")
    assert (alive(owner), File.objects.count()) == ([DOCK, "The tug is blue."], 1)


ANN, TOM = "The CEO is Ann Lee.", "The CEO is now Tom Reed."


def test_what_left_out_text_had_superseded_stays_superseded(owner):
    owner.remember(ANN)
    upload(owner, "news.md", f"{TOM} {DOCK}", "news.md")
    receipt = upload(owner, "news.md", DOCK, "news.md")
    assert (owner.fact("Ann")["state"], texts(receipt["retired"])) == ("superseded", [TOM])
    assert owner.ask("Who is the CEO?")["status"] == "unknown"

    upload(owner, "news.md", ANN, "news.md")
    assert alive(owner) == [ANN]


@pytest.mark.parametrize("versions", [1, 3])
def test_withdrawing_the_text_revives_what_it_had_superseded_however_many_versions_kept_it(owner, versions):
    owner.remember(ANN)
    for number in range(versions):
        latest = only(upload(owner, "news.md", f"{TOM} The issue is {number}.", "news.md"))
        assert owner.fact("Ann")["state"] == "superseded"
    owner.post(f"/documents/{latest['id']}/withdraw")
    assert alive(owner) == [ANN]


def test_a_file_that_was_withdrawn_with_its_versions_returns_as_it_was(owner):
    owner.remember(ANN)
    for text in (TOM, DOCK):
        sent = only(upload(owner, "news.md", text, "news.md"))
    owner.post(f"/files/{sent['file_id']}/withdraw")
    assert alive(owner) == [ANN]
    upload(owner, "news.md", DOCK, "news.md")
    assert alive(owner) == [DOCK]


def test_the_list_of_files_has_the_latest_version_of_each_and_says_who_may_replace_it(owner):
    member = owner.teammate("member")
    upload(member, "notes.md", GATE, "notes.md")
    for name, path in (("notes.md", "notes.md"), ("notes.md", None), ("other.md", None)):
        upload(owner, name, f"The dock is in {path or name}, {bool(path)}.", path)
    listed = member.get("/files?named=notes.md&named=absent.md")["items"]
    assert [(each["source"], each["may_replace"]) for each in listed] == [("notes (2).md", False), ("notes.md", True)]


def test_an_analyst_downloads_the_original_as_an_attachment(owner):
    page = f"<script>alert(1)</script><p>{GATE}</p>"
    sent = only(upload(owner, "a.html", page, 'Zoë "x".html'))
    path = f"/files/{sent['file_id']}/original"
    response = owner.teammate("analyst").request("GET", path)
    assert (response.getvalue(), response["Content-Type"]) == (page.encode(), "application/octet-stream")
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''Zo%C3%AB%20%22x%22.html"
    assert owner.teammate("member").request("GET", path).status_code == 403


def test_the_command_keeps_two_folders_files_of_one_name_apart(owner, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "open_store", lambda: None)
    for folder, text in (("north", GATE), ("south", "The dock is in Goole."), ("south", DOCK)):
        (tmp_path / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        (tmp_path / folder / "notes.md").write_text(text)
        printed = CliRunner().invoke(datasets.remember, ["notes.md", "-d", owner.dataset]).output
    assert [fact["sources"] for fact in owner.facts("alive")] == [["notes.md"], ["south/notes.md"]]
    assert "Replaced the earlier south/notes.md.\nNow refuted: The dock is in Goole." in printed
