import os

import pytest
from hypothesis import settings

from tests.harness import Caller, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skipped test is a failure: {report.longrepr}"
    return report


@pytest.fixture
def owner(transactional_db):
    """A key that is admin of a new dataset, calling the API in this process on the real engine."""
    caller = Caller.in_process("owner")
    caller.create_dataset()
    return caller


@pytest.fixture
def outsider(owner):
    return Caller.in_process("outsider", aimed_at=owner.dataset)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`revisor serve` in a process of its own, shared by the whole run."""
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def remote(server):
    """A key that is admin of a new dataset on that server."""
    caller = Caller.over_http(server.url, server.key)
    caller.create_dataset()
    return caller
