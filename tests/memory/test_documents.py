"""Sameness, versions and files."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.models import Dataset


def upload(caller, files):
    body = {"files": [SimpleUploadedFile(name, data) for name, data in files.items()], "wait": True}
    body["paths"] = list(files)
    return caller.client.post(f"/api/v1/datasets/{caller.dataset}/files", body)


@pytest.mark.scripted
def test_the_same_document_twice_changes_nothing(owner):
    fields = {"source": "survey", "observed_at": "2025-01-05"}
    owner.remember("Fenn Bridge is 80 metres long.", **fields)
    before = owner.get(""), owner.facts()
    receipt = owner.remember("Fenn Bridge is 80 metres long.", **fields)
    assert [document["duplicate"] for document in receipt["documents"]] == [True]
    assert (owner.get(""), owner.facts()) == before
    assert owner.get("/documents")["count"] == 1


def test_a_second_source_adds_a_passage_and_no_fact(owner):
    owner.remember("The Fenn Bridge repair cost 2M EUR.", source="survey")
    owner.remember("The Fenn Bridge repair cost two million euros.", source="ledger")
    assert [fact["sources"] for fact in owner.facts()] == [["survey", "ledger"]]


@pytest.mark.scripted
def test_a_speaker_who_repeats_what_was_superseded_changes_back(owner):
    said = ["My favourite colour is green.", "My favourite colour is orange.", "My favourite colour is green."]
    for text in said:
        owner.remember(text, speaker="Wren")
    assert (owner.fact("green")["state"], owner.fact("orange")["state"]) == ("alive", "superseded")
    assert owner.conflicts() == []


@pytest.mark.scripted
def test_a_change_back_inside_one_call_holds_and_the_call_can_be_retried(owner):
    documents = [{"text": f"I live in {town}.", "speaker": "Wren"} for town in ("Graz", "Lille", "Graz")]
    for _ in range(2):
        owner.post("/remember", documents=documents, wait=True)
        assert (owner.fact("Graz")["state"], owner.fact("Lille")["state"]) == ("alive", "superseded")
        assert owner.get("/documents")["count"] == 3


@pytest.mark.scripted
def test_what_the_assistant_says_is_no_evidence(owner):
    assert owner.remember("Fenn Bridge is 80 metres long.", speaker="assistant")["facts"] == []


def test_an_edited_file_replaces_its_old_version_without_a_conflict(owner):
    upload(owner, {"rates.csv": b"Room,Price\nOak Suite,120\nElm Suite,95\n"})
    kept = owner.fact("Elm Suite")["id"]
    upload(owner, {"rates.csv": b"Room;Price\r\nOak Suite;140\r\nElm Suite;95\r\n"})
    assert owner.get("/conflicts")["count"] == 0
    assert [fact["id"] for fact in owner.facts("alive")] == [kept, owner.fact("140")["id"]]
    assert [document["state"] for document in owner.get("/documents")["items"]] == ["standing", "replaced"]
    assert owner.ask("What is the price of the Oak Suite?")["value"] == "140"

    upload(owner, {"rates.csv": b"Room,Price\nOak Suite,120\nElm Suite,95\n"})
    assert owner.ask("What is the price of the Oak Suite?")["value"] == "120"


@pytest.mark.scripted
def test_saving_a_file_again_does_not_revive_what_a_correction_retired(owner):
    owner.remember("Fenn Bridge is 80 metres long.", external_id="survey")
    owner.remember("Correction: Fenn Bridge is 95 metres long.", source="erratum")
    owner.remember("Fenn Bridge is 80 metres long. It was painted by Holt Coatings.", external_id="survey")
    assert owner.fact("80 metres")["state"] == "superseded"
    assert owner.conflicts() == []


def test_a_message_deleted_from_a_chat_log_stops_standing(owner):
    lines = [b'{"speaker": "Ada", "text": "I play the bassoon."}\n', b'{"speaker": "Bo", "text": "I keep bees."}\n']
    upload(owner, {"chat.jsonl": b"".join(lines)})
    upload(owner, {"chat.jsonl": lines[0]})
    assert [fact["text"] for fact in owner.facts("alive")] == ["Ada plays the bassoon."]


@pytest.mark.scripted
def test_the_receipt_lists_a_file_that_could_not_be_read(owner):
    receipt = upload(owner, {"note.txt": b"Fenn Bridge is 80 metres long.", "scan.pdf": b"%PDF-junk"}).json()["receipt"]
    assert receipt["fact_count"] == 1
    assert [each["source"] for each in receipt["unread"]] == ["scan.pdf"]


@pytest.mark.scripted
def test_an_upload_with_nothing_readable_is_refused(owner):
    response = upload(owner, {"photo.png": b"\x89PNG"})
    assert response.status_code == 422
    assert "photo.png" in response.json()["cause"]


def test_short_names_join_one_entity_and_near_names_stay_apart(owner):
    owner.remember("Varley Marine Ltd operates Crane 14.")
    owner.remember("Varley also operates Crane 15.")
    entities = {entity["name"]: entity["aliases"] for entity in owner.get("/entities")["items"]}
    assert entities == {"Varley Marine Ltd": ["Varley"], "Crane 14": [], "Crane 15": []}


def test_minutes_count_from_the_day_in_their_title_and_not_from_their_upload(owner):
    mail = b"From: Ola Dahl\nSubject: hello\nDate: 9 Jun 2025 09:00 +0000\n\nThe Oak Suite now costs 140 euros."
    upload(owner, {"mail.eml": mail, "minutes.md": b"# Minutes, 14 January 2025\n\nThe Oak Suite costs 120 euros."})
    assert (owner.fact("120")["state"], owner.fact("140")["state"]) == ("superseded", "alive")


def test_an_undated_file_can_be_discredited_by_a_dated_one(owner):
    upload(owner, {"yard-count.txt": b"Yard count\n\nThe yard holds 410 pallets."})
    upload(owner, {"memo.md": b"# Memo, 6 May 2025\n\nPlease do not rely on the yard count, because it was made up."})
    assert owner.fact("410")["state"] == "refuted"


def test_a_statement_that_points_back_fells_only_the_document_named_before_it(owner):
    owner.remember("Footfall study. The market draws 9,000 people a week.", source="footfall study")
    owner.remember("Roof report. The roof has 12 broken slates.", source="roof report")
    owner.remember("Dov asked for the data behind the footfall study. The whole document is unreliable.", source="memo")
    assert (owner.fact("9,000")["state"], owner.fact("slates")["state"]) == ("refuted", "alive")
    assert owner.conflicts("suspected") == []


def test_a_date_in_its_name_lets_a_price_list_be_updated(owner):
    upload(owner, {"fees-2025-01-06.csv": b"Code,Service,Fee\nH1,Dry cut,$18\nH2,Perm,$60\n"})
    upload(owner, {"minutes.md": b"# Minutes, 6 May 2025\n\nThe fee for a perm goes up from $60 to $66."})
    assert [fact["text"] for fact in owner.facts("superseded")] == ["H2, Perm, Fee: $60"]


@pytest.mark.scripted
def test_documents_sent_together_give_what_they_give_one_by_one(owner):
    texts = [
        "Tamsin plays the oboe.",
        "Tamsin Orde works for the Harbour Rescue Service.",
        "HRS has two boats.",
        "Fenn Bridge is 80 metres long.",
        "Tamsin Orde was born in Graz.",
        "Fenn Bridge is 80 metres long.",
        "Fenn Bridge is 95 metres long.",
        "Tamsin Orde now works for Norvik Steel.",
    ]
    documents = [{"text": text, "source": f"note {at}"} for at, text in enumerate(texts)]

    def outcome(calls):
        owner.create_dataset()
        for call in calls:
            owner.post("/remember", documents=call, wait=True)
        dataset = Dataset.objects.get(name=owner.dataset)
        return (
            sorted(dataset.beliefs.values_list("text", "state", "disputed", "revision", "state_revision")),
            sorted((each.name, each.aliases, each.mentions.count()) for each in dataset.entities.all()),
            [
                (each.number, each.document.source, sorted(c["kind"] for c in each.changes))
                for each in dataset.revisions.all()
            ],
        )

    together = outcome([documents])
    assert together == outcome([[each] for each in documents])
    assert ("Tamsin Orde", ["Tamsin"], 4) in together[1]
    assert len(together[2]) == len(documents)


@pytest.mark.scripted
def test_a_batch_of_new_facts_takes_no_more_queries_than_a_smaller_one(owner):
    def queries(count):
        owner.create_dataset()
        with CaptureQueriesContext(connection) as made:
            owner.post("/remember", documents=[{"text": f"Kiln {n} burns wood."} for n in range(count)], wait=True)
        return len(made)

    assert queries(16) == queries(4)


def test_a_new_date_in_a_file_does_not_revive_what_an_analyst_refuted(owner):
    upload(owner, {"rates.md": b"Last updated 3 March 2025\n\nThe Oak Suite costs 120 euros."})
    owner.post(f"/beliefs/{owner.fact('120')['id']}/refute", reason="A misprint")
    upload(owner, {"rates.md": b"Last updated 9 April 2025\n\nThe Oak Suite costs 120 euros."})
    assert owner.fact("120")["state"] == "refuted"


def test_a_message_keeps_its_facts_when_its_log_is_exported_with_new_ids(owner):
    for number in (1, 2):
        upload(owner, {"log.jsonl": b'{"id": "m%d", "speaker": "Wren", "text": "I live in Graz."}' % number})
    assert owner.fact("Graz")["state"] == "alive"


@pytest.mark.scripted
def test_by_file_a_files_documents_in_one_state_are_one_item(owner):
    owner.remember("The tug is blue.")
    lines = (f'{{"speaker": "Ada", "text": "Lift {day} is in Leeds.", "time": "2025-03-0{day}"}}' for day in (1, 2, 3))
    first, *_ = upload(owner, {"log.jsonl": "\n".join(lines).encode()}).json()["receipt"]["documents"]
    owner.post(f"/documents/{first['id']}/withdraw")
    items = owner.get("/documents?by_file=true")["items"]
    assert [(each["parts"], each["facts"], each["state"], each["check"]) for each in items] == [
        (2, 2, "standing", "done"),
        (1, 1, "withdrawn", "done"),
        (1, 1, "standing", "done"),
    ]
    assert items[0]["observed_at"].startswith("2025-03-03")
    assert owner.get(f"/documents?file_id={first['file_id']}")["count"] == 3
