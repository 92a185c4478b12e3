import pytest

from memory.search import cache


@pytest.fixture(autouse=True)
def _no_indexes_of_other_tests():
    cache._entries.clear()
