"""Pieces of known secrets. A fact may hold one line of a key, and a title half a token, which no rule would know."""

import re
from collections.abc import Iterable

from language.masking.masks import mask_for

KNOWN_BY = 10  # A run of letters and digits is known by its start, since it may have been cut short.

_RUN = re.compile(rf"[A-Za-z0-9]{{{KNOWN_BY},}}")
_WORD = re.compile(r"[A-Za-z0-9_+/=-]+")
_PLAIN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_PASSWORD = re.compile(r"(?<=:)[^\s:@]+(?=@)")
_KEY_EDGE = re.compile(r"(?:BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY")


class Remnants:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = set(secrets)
        runs = (run for secret in self._secrets for run in _RUN.findall(secret))
        # A password may be a plain word or a number, which elsewhere means only itself.
        self._starts = {run[:KNOWN_BY].lower() for run in runs if not _PLAIN.fullmatch(run)}
        keys = (secret for secret in self._secrets if _KEY_EDGE.search(secret))
        self._last_lines = {word for key in keys for word in _WORD.findall(key) if word.endswith("=")}

    def spare(self, text: str) -> None:
        """What a document still says once it is masked, its facts may say too."""
        self._starts -= {run[:KNOWN_BY].lower() for run in _RUN.findall(text)}

    def masked(self, text: str) -> str:
        text = _PASSWORD.sub(lambda found: mask_for(found[0]) if found[0] in self._secrets else found[0], text)
        return _WORD.sub(lambda found: mask_for(found[0]) if self._is_piece(found[0]) else found[0], text)

    def _is_piece(self, word: str) -> bool:
        return word in self._last_lines or any(run[:KNOWN_BY].lower() in self._starts for run in _RUN.findall(word))
