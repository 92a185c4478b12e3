"""What a file is cited and trusted as. No two files of a dataset share a source."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import PurePosixPath

from memory.limits import SOURCE_CHARACTERS


def name_in(path: str) -> str:
    return path.rsplit("/", 1)[-1][:SOURCE_CHARACTERS]


class Sources:
    def __init__(self, taken: Iterable[str], arriving: Iterable[str] = ()) -> None:
        """`arriving` are the paths sent together, each of which gets as much of itself as tells it from the others."""
        self._taken = set(taken)
        self._endings = Counter(ending for path in set(arriving) for ending in _endings(path))

    def take(self, name: str, path: str = "") -> str:
        """The name if it is free, else with its folders before it, else with a number."""
        endings = (each for each in _endings(path or name) if self._endings[each] < 2 or each == path or not path)
        source = next((each for each in endings if each not in self._taken), None)
        source = source or next(each for each in _numbered(name) if each not in self._taken)
        self._taken.add(source)
        return source


def _endings(path: str) -> Iterator[str]:
    steps = path.split("/")
    endings = ("/".join(steps[start:]) for start in reversed(range(len(steps))))
    return (ending for ending in endings if len(ending) <= SOURCE_CHARACTERS)


def _numbered(name: str) -> Iterator[str]:
    suffix = PurePosixPath(name).suffix
    for number in count(2):
        ending = f" ({number}){suffix}"
        yield name.removesuffix(suffix)[: SOURCE_CHARACTERS - len(ending)] + ending
