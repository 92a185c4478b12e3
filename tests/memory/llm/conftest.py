from dataclasses import replace

import pytest

from memory.engine.current import language_model
from memory.engine.llm import client
from memory.engine.llm.dialect import Dialect
from memory.engine.llm.endpoint import Endpoint, Task
from tests.mock_model import KEY, MockModel


@pytest.fixture(scope="session")
def running_mock():
    with MockModel() as mock:
        yield mock


@pytest.fixture
def pauses(monkeypatch):
    """The waits between tries, which are recorded instead of slept."""
    waits = []
    monkeypatch.setattr(client, "sleep", waits.append)
    return waits


@pytest.fixture
def model(running_mock, settings, pauses):
    """The mock, set as the language model for every task. `model.configure` changes the settings."""

    def configure(**changes):
        settings.LLM = replace(Endpoint("mock-1", running_mock.url, KEY), **changes)
        language_model(next(iter(settings.LLM.tasks), Task.EXTRACT)).dialect = Dialect()

    running_mock.reset()
    running_mock.configure = configure
    configure()
    return running_mock
