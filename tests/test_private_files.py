import os
import sqlite3
from contextlib import closing

import pytest

from tests.test_command import revisor

LOOK = "import glob, os; print(sorted(oct(os.stat(each).st_mode)[-3:] for each in glob.glob('revisor.sqlite3*')))"
WHILE_OPEN = f"from django.db import connection; connection.cursor().execute('CREATE TABLE t (c)'); {LOOK}"


@pytest.fixture
def home(tmp_path):
    """One that was there already, and that everybody may look into."""
    tmp_path.chmod(0o755)
    before = os.umask(0o022)
    yield tmp_path
    os.umask(before)


def modes_while_open(home):
    return revisor(home, "shell", "--no-imports", "-c", WHILE_OPEN).stdout.strip()


def test_a_new_store_its_log_and_its_backup_are_for_their_owner_alone(home):
    assert modes_while_open(home) == str(["600"] * 3)
    revisor(home, "backup", "copy")
    assert [(home / name).stat().st_mode & 0o777 for name in ("copy", "secret-key")] == [0o600] * 2


def test_a_store_that_everybody_could_read_is_closed_to_them(home):
    with closing(sqlite3.connect(home / "revisor.sqlite3")) as earlier:
        earlier.executescript("PRAGMA journal_mode=WAL; CREATE TABLE earlier (c);")
        assert (home / "revisor.sqlite3-wal").stat().st_mode & 0o044
        assert modes_while_open(home) == str(["600"] * 3)
