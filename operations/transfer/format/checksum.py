import hashlib
import json
from typing import Any


class Checksum:
    """Of what the lines say, not of how they are spelt: it survives other line ends, spacing and orders of keys."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, line: str) -> None:
        """Raises a ValueError for what no store can hold: an infinite number, or half of a surrogate pair."""
        said = json.loads(line, parse_float=_number)
        plain = json.dumps(said, ensure_ascii=False, allow_nan=False, sort_keys=True, separators=(",", ":"))
        self._hash.update(plain.encode() + b"\n")

    def __str__(self) -> str:
        return self._hash.hexdigest()


def _number(written: str) -> Any:
    """Many tools write 1.0 as 1."""
    number = float(written)
    return int(number) if number.is_integer() else number
