import copy
import io
import json

import pytest

from memory.access import credentials
from operations.transfer.format import version_1
from operations.transfer.format.upgrading import from_1_to_2
from operations.transfer.importing import import_dataset
from operations.transfer.reading import read_export
from tests.transfer.test_round_trip import RELEASED, exported, records

KEY = "assistant (rv_11111111)"


@pytest.fixture
def old():
    found = {kind: {} for kind in version_1.RECORDS}
    for line in records(RELEASED)[1:-1]:
        kind = line.pop("type")
        found[kind][line["id"]] = version_1.RECORDS[kind].model_validate(line)
    return found


def test_its_passages_become_claims_with_the_same_ids_in_passages_that_hold_their_quotes(old):
    old["passage"][99] = old["passage"][3].model_copy(update={"id": 99, "position": 1, "text": "A second claim."})
    before = copy.deepcopy(old)
    new = from_1_to_2(old)
    assert old == before
    assert {pk: new["passage"][each.passage_id].quote for pk, each in new["claim"].items()} == {
        pk: each.quote for pk, each in old["passage"].items()
    }
    assert len(new["passage"]) == len(new["claim"]) - 1
    assert new["passage"][new["claim"][99].passage_id].observed_at.date().isoformat() == "2024-01-10"
    assert [each.claim_id for each in new["edge"].values()] == [each.passage_id for each in old["edge"].values()]
    kinds = {change.kind for each in new["revision"].values() for change in each.changes}
    assert kinds & {"claim", "passage"} == {"claim"}
    assert new["dataset"][1].upgrade_due


def test_a_sender_is_known_by_the_jobs_actor_even_with_no_session_left(old):
    old["job"][2].actor = "importer (rv_33333333)"
    new = from_1_to_2(old)
    assert [new["user"][new["document"][pk].sender_id].name for pk in (1, 2)] == [KEY, "importer (rv_33333333)"]
    assert new["user"][new["job"][2].sender_id].role is None


@pytest.mark.scripted
def test_no_line_of_the_first_releases_export_is_lost(transactional_db):
    import_dataset(read_export(io.BytesIO(RELEASED)), credentials.owner())
    again = exported("heron")
    assert read_export(io.BytesIO(again)).header.version == 2
    assert not records(again)[1]["upgrade_due"]
    for kind in version_1.RECORDS:
        old = [line for line in records(RELEASED) if line["type"] == kind]
        new = [line for line in records(again) if line["type"] == ("claim" if kind == "passage" else kind)]
        assert len(new) >= len(old), kind
        for name in ("text", "query", "content", "reason", "created_at", "weight"):
            assert {json.dumps(each.get(name)) for each in old} <= {json.dumps(each.get(name)) for each in new}
