import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from language import limits
from language.errors import TooLargeError
from language.reading.files import read_file
from tests.language.reading.shapes import MAIL, READ, REFUSED, mail_of, table


@pytest.fixture(scope="module")
def outcomes():
    command, environment = [sys.executable, "-m", "tests.language.reading.shapes"], {"OMP_NUM_THREADS": "1"}
    ended = subprocess.run(command, capture_output=True, cwd=Path(__file__).parents[3], env=os.environ | environment)
    assert ended.returncode == 0, ended.stderr
    return {each["name"]: each for each in map(json.loads, ended.stdout.splitlines())}


@pytest.mark.parametrize("name", REFUSED)
def test_under_caps_on_memory_and_time_a_file_past_a_limit_is_refused_with_that_limit(outcomes, name):
    assert outcomes[name]["status"] == 413
    assert REFUSED[name][1] in outcomes[name]["cause"]


@pytest.mark.parametrize("name", READ)
def test_under_the_same_caps_an_awkward_file_within_the_limits_is_read(outcomes, name):
    assert (outcomes[name]["status"], outcomes[name]["cause"]) == (200, "")


def test_a_reader_that_runs_out_of_time_is_ended(monkeypatch):
    monkeypatch.setattr(limits, "MAX_READING_SECONDS", 1)
    with pytest.raises(TooLargeError, match="1 seconds"):
        read_file("a.html", b"<b></b>" * 900_000)


def test_a_reading_process_imports_nothing_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    assert read_file("a.txt", b"word " * 50_000).parts


def test_attachments_are_counted_at_every_depth():
    notes = "".join(f"--c\nContent-Disposition: attachment; filename={n}.txt\n\nNote {n}.\n" for n in range(40))
    inner = f'Content-Type: message/rfc822\n\n{MAIL}Content-Type: multipart/mixed; boundary="c"\n\n{notes}--c--'
    contents = read_file("a.eml", mail_of([inner] * 2).encode())
    assert len(contents.parts) == 1 + limits.MAX_ATTACHMENTS
    assert "over 50 attachments" in contents.unread[0]


def test_bars_outside_a_table_are_not_columns():
    limits.check_text("The pattern is " + "a|" * 5_000 + "\nand that is all.\n\n" + table(10, 100, "|"))
