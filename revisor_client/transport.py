"""One HTTP call. It goes to the address given and no other: no proxy is used and no redirect is followed."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from time import sleep
from typing import Any
from urllib.parse import urlsplit

TRIES = 3
LONGEST_PAUSE_SECONDS = 60


class RevisorError(Exception):
    """`status` is the HTTP status, or 0 if no reply came. `field` names what was at fault."""

    def __init__(self, status: int, field: str, cause: str) -> None:
        super().__init__(status, field, cause)
        self.status, self.field, self.cause = status, field, cause

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"


class Transport:
    def __init__(self, url: str, key: str, timeout: float) -> None:
        self._url, self._key, self._timeout = urlsplit(url.rstrip("/")), key.strip(), timeout
        if self._url.scheme not in ("http", "https") or not self._url.hostname or self._url.username:
            raise ValueError("The server's address must look like http://127.0.0.1:8000.")
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise ValueError("Pass `key`, or set REVISOR_KEY, to the last line that `revisor key create NAME` prints.")

    def send(self, method: str, path: str, body: bytes | None, content_type: str = "application/json") -> Any:
        """Only a 429 is tried again: after any other failure, the call may have taken effect."""
        for tries in range(1, TRIES + 1):
            response, content = self._exchange(method, path, body, content_type)
            pause = response.getheader("Retry-After", "")
            if response.status != 429 or tries == TRIES or not pause.isdecimal() or int(pause) > LONGEST_PAUSE_SECONDS:
                break
            sleep(int(pause))
        is_json = response.getheader("Content-Type", "").startswith("application/json")
        reply = json.loads(content) if is_json and content else None
        if response.status < 300:
            return reply if is_json or not content else content
        said = reply if isinstance(reply, dict) else {}
        if said.get("state") == "failed":
            cause = f"Job {said['id']} failed. Its documents are kept, and sending them again retries it."
            raise RevisorError(response.status, "job", f"{cause} {said['error']}")
        if said.get("state") == "cancelled":
            raise RevisorError(response.status, "job", f"Job {said['id']} was cancelled, so nothing of it stands.")
        cause = said.get("cause", f"{self._url.geturl()} answered {response.status} {response.reason}.")
        raise RevisorError(response.status, said.get("field", "server"), cause)

    def _exchange(self, method: str, path: str, body: bytes | None, content_type: str) -> tuple[HTTPResponse, bytes]:
        connect = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": content_type}
        try:
            with closing(connect(self._url.netloc, timeout=self._timeout)) as connection:
                connection.request(method, self._url.path + path, body, headers)
                response = connection.getresponse()
                return response, response.read()
        except (OSError, HTTPException) as error:
            raise RevisorError(0, "server", f"No reply came from {self._url.geturl()}: {error}") from error
