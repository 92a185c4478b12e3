"""The first release's store, its rows put into PostgreSQL, and its export must all come to the same."""

import gzip
import io
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from memory.access import credentials
from operations.transfer.importing import import_dataset
from operations.transfer.reading import read_export
from tests.test_command import revisor
from tests.transfer.test_round_trip import RELEASED, exported

STORE = Path(__file__).parent / "fixtures/store-0.1.0.sqlite3.gz"
RELEASED_MIGRATIONS = {"memory": "0007", "sessions_app": "0002", "feedback": "0002"}


@pytest.fixture
def home(tmp_path):
    (tmp_path / "revisor.sqlite3").write_bytes(gzip.decompress(STORE.read_bytes()))
    return tmp_path


def run(home, *arguments, url=""):
    done = revisor(home, *arguments, DATABASE_URL=url)
    assert done.returncode == 0, done.stderr
    return done.stdout.encode()


def outline(data):
    """What an export holds, whatever its ids and times."""
    records = read_export(io.BytesIO(data)).records
    names = {pk: (records["user"][each.key_id].name, each.name) for pk, each in records["end_user"].items()}
    passages = records["passage"]
    return {
        "counts": {kind: len(found) for kind, found in records.items()},
        "beliefs": Counter((each.text, each.state, names.get(each.end_user_id)) for each in records["belief"].values()),
        "claims": Counter((each.text, passages[each.passage_id].quote) for each in records["claim"].values()),
        "senders": Counter((each.text, records["user"][each.sender_id].name) for each in records["document"].values()),
        "changes": Counter(change.kind for each in records["revision"].values() for change in each.changes),
    }


def copy_rows(store, url):
    with closing(sqlite3.connect(store)) as old, psycopg.connect(url) as new:
        tables = [name for (name,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        for table in (name for name in tables if name == "auth_user" or name.startswith(tuple(RELEASED_MIGRATIONS))):
            rows = old.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{column[0]}"' for column in rows.description)
            with new.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            new.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")


@pytest.mark.scripted
def test_a_migrated_store_and_an_imported_export_agree(home, transactional_db):
    import_dataset(read_export(io.BytesIO(RELEASED)), credentials.owner())
    migrated = outline(run(home, "export", "-", "-d", "heron"))
    assert outline(exported("heron")) == migrated
    assert ("Project Heron starts in March 2025.", "alive", ("assistant (rv_11111111)", "dana")) in migrated["beliefs"]


@pytest.mark.postgres
def test_the_same_rows_migrate_on_postgresql_as_on_sqlite(home, database_url):
    for app, migration in ({"auth": "0012"} | RELEASED_MIGRATIONS).items():
        run(home, "migrate", app, migration, url=database_url)
    copy_rows(home / "revisor.sqlite3", database_url)
    on_postgresql, on_sqlite = (outline(run(home, "export", "-", "-d", "heron", url=url)) for url in (database_url, ""))
    assert on_postgresql == on_sqlite
