"""Read a file of any supported type."""

from memory.reading.contents import Contents, Part

__all__ = ["SUFFIXES", "Contents", "Part", "read_file"]

SUFFIXES = frozenset({".txt", ".md"})


def read_file(name: str, data: bytes) -> Contents:
    return Contents([Part(data.decode())])
