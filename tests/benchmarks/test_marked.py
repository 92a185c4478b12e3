"""Marked cases through a real server, on an engine whose every verdict is known."""

import json

import pytest

from benchmarks import quality

pytestmark = [pytest.mark.scripted, pytest.mark.sqlite]

FOLDER = """=== 1_handbook.md
The fee is [[u1<55 euros]]. The budget is [[d1<2 million]]. The gate code is [[u2<4417]]. The office is in Leeds.
=== 2_memo.md
The fee is now [[u1>95 euros]]. The budget is [[d1>3 million]]. We [[u2>changed the lock]].
=== questions
u1: What is the fee?
u2: What is the gate code?
d1: What is the budget?
ordinary: Where is the office? = Leeds
absent: Who is the auditor?
"""
CHATS = """##### moving
=== chat.txt
[2025-03-01 10:00] user: My home is in [[u1<Leeds]].
[2025-03-01 10:00] assistant: Your home is in Hull.
[2025-04-01 10:00] user: My home is now in [[u1>York]].
=== questions
u1: Where is my home?
"""


@pytest.fixture
def run(server, tmp_path, monkeypatch, capsys):
    written = {"folders/a.txt": "=== note.md\nThe kiln is in Stoke.\n", "folders/b.txt": FOLDER, "chats/c.txt": CHATS}
    for name, text in written.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def run(*arguments):
        where = ["--marked", str(tmp_path), "--url", server.url, f"--key={server.key}"]
        monkeypatch.setattr("sys.argv", ["quality", *arguments, *where])
        quality.main()
        out, misses = capsys.readouterr()
        label, _, figures = out.partition(") ")
        return f"{label})", json.loads(figures), misses

    return run


def test_a_chosen_folder_is_scored_by_its_marks_and_its_misses_are_shown_only_when_asked(run):
    label, figures, misses = run("marked-folders", "--skip", "1", "--cases", "1")
    expected = {"updates_applied": 0.5, "disagreements_opened": 1, "right": 0.8, "wrongly_retired_per_1000": 0}
    assert (label, {name: figures[name] for name in expected}, misses) == ("marked-folders (1 of 2)", expected, "")
    assert "changed the lock" in run("marked-folders", "--misses")[2]


def test_a_chat_with_an_assistant_is_said_turn_by_turn(run):
    _, figures, _ = run("assistant-chats")
    assert (figures["updates_applied"], figures["right_update"], figures["false_open_per_1000"]) == (1, 1, 0)
    assert run("group-chats") == ("group-chats (0 of 0)", {}, "")
