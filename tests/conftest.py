import os

import pytest
from hypothesis import settings

from tests.harness import Caller, Server
from tests.scripted import read_turn, scripted_engine
from tests.services import new_database
from tests.settings import POSTGRES

STORE_FIXTURES = {"db", "transactional_db", "server", "database_url"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "models: needs the real models, so left out of `make check`")
    config.addinivalue_line("markers", "scripted: runs on the engine in tests/scripted.py, and loads no model")
    config.addinivalue_line("markers", "sqlite: about the embedded store itself, so left out of a run on PostgreSQL")
    config.addinivalue_line("markers", "postgres: about PostgreSQL itself, so left out of a run on SQLite")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A run on PostgreSQL repeats only the tests that use the store."""
    for item in items:
        if "server" in item.fixturenames or ("owner" in item.fixturenames and not item.get_closest_marker("scripted")):
            item.add_marker("models")

    def applies(item):
        if not POSTGRES:
            return not item.get_closest_marker("postgres")
        uses_store = STORE_FIXTURES & set(item.fixturenames) or item.get_closest_marker("django_db")
        return uses_store and not item.get_closest_marker("sqlite")

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skipped test is a failure: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _engine(request, monkeypatch):
    if request.node.get_closest_marker("models"):
        return
    monkeypatch.setattr("language.engine.hub.locate", lambda _: pytest.fail("Mark this test `models` or `scripted`."))
    if request.node.get_closest_marker("scripted"):
        monkeypatch.setattr("memory.engine._engines", {})
        monkeypatch.setattr("language.assembly.Assembly.load", lambda _: scripted_engine())
        monkeypatch.setattr("sessions_app.reading.local.LocalTurnReader.read", read_turn)


@pytest.fixture
def owner(transactional_db):
    """A key that is admin of a new dataset, calling the API in this process."""
    caller = Caller.in_process("owner")
    caller.create_dataset()
    return caller


@pytest.fixture
def outsider(owner):
    return Caller.in_process("outsider", aimed_at=owner.dataset)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`revisor serve` in a process of its own, shared by the whole run."""
    with Server(tmp_path_factory.mktemp("home"), DATABASE_URL=new_database(POSTGRES) if POSTGRES else "") as running:
        yield running


@pytest.fixture
def database_url():
    """An empty store of this run's kind, for a command. Empty for SQLite, which is the default."""
    return new_database(POSTGRES) if POSTGRES else ""


@pytest.fixture
def remote(server):
    """A key that is admin of a new dataset on that server."""
    caller = Caller.over_http(server.url, server.key)
    caller.create_dataset()
    return caller
