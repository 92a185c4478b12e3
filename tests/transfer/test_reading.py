import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.errors import RefusalError
from operations.transfer.reading import read_export

WHOLE = (Path(__file__).parent / "fixtures/export-1.jsonl").read_bytes()
LINES = WHOLE.splitlines(keepends=True)


def read(data):
    return read_export(io.BytesIO(data)).records


def refusal(data):
    with pytest.raises(RefusalError) as refused:
        read(data)
    return refused.value.cause


def edited(kind, /, **fields):
    """The file with its last line of this type changed, and that line's number."""
    index = max(index for index, line in enumerate(LINES) if json.loads(line)["type"] == kind)
    line = json.dumps(json.loads(LINES[index]) | fields).encode() + b"\n"
    return b"".join([*LINES[:index], line, *LINES[index + 1 :]]), index + 1


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + WHOLE,
        WHOLE.replace(b"\n", b"\r\n"),
        b"\n" + WHOLE.replace(b"\n", b" \n\n"),
        WHOLE.rstrip(),
        b"\n".join(json.dumps(json.loads(line), sort_keys=True).encode() for line in LINES).replace(b": 1.0,", b": 1,"),
    ],
    ids=["bom", "crlf", "blank lines", "no last line end", "written again by another tool"],
)
def test_another_spelling_reads_the_same(data):
    assert read(data) == read(WHOLE)


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("revisor-export", {"version": 3, "more": 1}, "format 3, and this Revisor reads 1 to 2"),
        ("revisor-export", {"type": "notes"}, "not a Revisor export"),
        ("rating", {"type": "opinion"}, "no type 'opinion'"),
        ("rating", {"score": 6}, "'score' of this rating"),
        ("rating", {"mood": "fine"}, "'mood' of this rating"),
        ("rating", {"answer_id": 2}, "same answer_id"),
        ("rating", {"id": 1}, "already has rating 1"),
        ("belief", {"confidence": float("nan")}, "not finite"),
        ("belief", {"text": "\ud800"}, "not valid UTF-8"),
        ("belief", {"revision": 99}, "the file has 19 revisions"),
        ("document", {"recorded_at": "soon"}, "'soon' is not a date"),
        ("document", {"speaker": "n" * 201}, "speaker is longer than the 200"),
        ("document", {"end_user_id": None}, "'end_user_id' of this document"),
        ("passage", {"document_id": 99}, "refers to document 99"),
        ("job", {"sent": [{"id": 99, "duplicate": False}]}, "refers to document 99"),
        ("edge", {"source_id": 10}, "does not join two beliefs"),
        ("entity", {"merged_into_id": 8}, "merged into itself"),
        ("revision", {"undoes": 19}, "only earlier ones"),
        ("revision", {"changes": [{"kind": "edge", "id": 1, "before": {"id": 7}, "after": {}}]}, "id cannot change"),
        ("answer", {"details": {}}, "'details.citations' of this answer"),
        ("end", {"records": 3}, "counts 3 records"),
    ],
)
def test_a_fault_is_named_with_its_line(kind, fields, cause):
    data, number = edited(kind, **fields)
    assert refusal(data).startswith(f"Line {number}: ")
    assert cause in refusal(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"".join(LINES[:-1]), "cut short"),
        (WHOLE[:-40], "cut short"),
        (WHOLE + WHOLE, "more after the end"),
        (WHOLE.replace("ø".encode(), "ø".encode("latin-1")), "not valid UTF-8"),
        (WHOLE.decode().encode("utf-16"), "UTF-16"),
        (gzip.compress(WHOLE), "compressed"),
    ],
    ids=["empty", "no end", "half a line", "two exports", "latin-1", "utf-16", "gzip"],
)
def test_a_file_that_is_not_one_whole_export_is_refused(data, cause):
    assert cause in refusal(data)


def test_an_edit_needs_the_checksum_removed():
    data = WHOLE.replace(b"80 metres", b"88 metres")
    assert "checksum" in refusal(data)
    unsigned = data[: data.rindex(b', "sha256"')] + b"}"
    assert read(unsigned)["belief"][5].text == "Fenn Bridge is 88 metres long."


@settings(max_examples=40)
@given(st.integers(0, len(WHOLE) - 1), st.integers(0, 255))
def test_no_changed_byte_changes_what_is_read(place, byte):
    try:
        found = read(WHOLE[:place] + bytes([byte]) + WHOLE[place + 1 :])
    except RefusalError:
        return
    assert found == read(WHOLE)
