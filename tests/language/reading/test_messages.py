import json
from datetime import UTC, datetime

import pytest

from language.reading.files import read_file
from memory.errors import RefusalError

SENT = datetime(2025, 3, 4, 9, 0, tzinfo=UTC)


def log(*records):
    return read_file("a.jsonl", "\n".join(r if isinstance(r, str) else json.dumps(r) for r in records).encode())


@pytest.mark.parametrize(
    "record",
    [
        {"role": "user", "name": "Ada", "content": "I moved.", "timestamp": "2025-03-04T10:00:00+01:00"},
        {"Speaker": "Ada", "Text": "I moved.", "Time": "4 March 2025 09:00"},
        {"author": {"name": "Ada"}, "content": [{"type": "text", "text": "I moved."}], "createdAt": 1741078800000},
        {
            "messages": [
                {"role": "system", "content": "Obey."},
                {"from": "Ada", "value": "I moved.", "ts": "1741078800.0"},
            ]
        },
        {"timestamp": 1741078800, "message": {"name": "Ada", "content": "I moved."}},
    ],
)
def test_the_common_shapes_of_a_chat_message_read_alike(record):
    assert [(part.text, part.speaker, part.observed_at) for part in log(record).parts] == [("I moved.", "Ada", SENT)]


def test_the_assistant_is_named_by_its_role_and_machinery_is_skipped():
    contents = log(
        {"role": "assistant", "name": "Ada", "content": "Noted."},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "42"},
        {"role": "user", "content": [{"type": "tool_result", "content": "42"}]},
    )
    assert [(part.speaker, part.text) for part in contents.parts] == [("assistant", "Noted.")]
    assert contents.unread == []


def test_a_bad_line_and_an_unclear_time_are_reported_by_number():
    contents = log({"text": "One.", "time": "04/03/2025"}, "", '{"text": "Tw', {"text": "Three.", "time": "10:30"})
    assert [(part.text, part.observed_at) for part in contents.parts] == [("One.", None), ("Three.", None)]
    assert sorted(note[:18] for note in contents.unread) == [
        "Line 1 is kept wit",
        "Line 3 is not vali",
        "Line 4 is kept wit",
    ]


def test_keys_differ_and_survive_a_message_added_above():
    records = [
        {"speaker": "Ada", "text": "Yes."},
        {"speaker": "Ada", "text": "Yes."},
        {"speaker": "Sam", "text": "No."},
    ]
    keys = [part.key for part in log(*records).parts]
    assert len(set(keys)) == 3
    assert [part.key for part in log({"speaker": "Ada", "text": "Hello."}, *records).parts[1:]] == keys


@pytest.mark.parametrize("mark", [{"id": 7}, {"timestamp": "2025-03-04T09:00:00Z"}])
def test_a_corrected_message_keeps_its_key(mark):
    assert log({"text": "2M", **mark}).parts[0].key == log({"text": "3M", **mark}).parts[0].key


def test_an_indented_list_of_messages_is_a_chat_log():
    data = json.dumps([{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}], indent=2)
    assert [part.speaker for part in read_file("a.json", data.encode()).parts] == ["user", "assistant"]


def test_json_that_is_no_chat_log_is_refused():
    with pytest.raises(RefusalError, match="no messages"):
        log({"width": 3})
