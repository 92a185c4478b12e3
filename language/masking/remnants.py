"""Pieces of known secrets. A fact may hold one line of a key, and a title half a token, which no rule would know."""

import re
from collections import defaultdict

from language.masking.finding import secrets_in
from language.masking.masks import mask_for

KNOWN_BY = 10  # A run of letters and digits is known by its start, since it may have been cut short.

_RUN = re.compile(rf"[A-Za-z0-9]{{{KNOWN_BY},}}")
_WORD = re.compile(r"[A-Za-z0-9_+/=-]+")
_PLAIN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
# The end of a password and its URL's host read as an email address, and so may have become a name.
_ADDRESS = re.compile(r"(?<![^\s:/@])([^\s:/@]++)(?=@([\w.-]*\w))")
_HOST = re.compile(r"@([\w.-]*\w)")
_KEY_EDGE = re.compile(r"(?:BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY")


class Remnants:
    def __init__(self) -> None:
        self.secrets: set[str] = set()
        self._starts: set[str] = set()
        self._last_lines: set[str] = set()
        self._passwords: dict[str, set[str]] = defaultdict(set)  # By host.

    def learn(self, text: str) -> None:
        for start, end in secrets_in(text):
            self.secrets.add(secret := text[start:end])
            # A password may be a plain word or a number, which elsewhere means only itself.
            self._starts |= {run[:KNOWN_BY].lower() for run in _RUN.findall(secret) if not _PLAIN.fullmatch(run)}
            if _KEY_EDGE.search(secret):
                self._last_lines |= {word for word in _WORD.findall(secret) if word.endswith("=")}
            if host := _HOST.match(text, end):
                self._passwords[host[1]].add(secret)

    def spare(self, text: str) -> None:
        """What a document still says once it is masked, its facts may say too."""
        self._starts -= {run[:KNOWN_BY].lower() for run in _RUN.findall(text)}

    def masked(self, text: str) -> str:
        text = _ADDRESS.sub(
            lambda found: mask_for(found[0]) if self._ends_password(*found.groups()) else found[0], text
        )
        return _WORD.sub(lambda found: mask_for(found[0]) if self._is_piece(found[0]) else found[0], text)

    def _is_piece(self, word: str) -> bool:
        return word in self._last_lines or any(run[:KNOWN_BY].lower() in self._starts for run in _RUN.findall(word))

    def _ends_password(self, piece: str, host: str) -> bool:
        return any(password.endswith(piece) for password in self._passwords.get(host, ()))
