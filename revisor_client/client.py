import json
import os
import uuid
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any, Literal, Required, TypedDict, Unpack
from urllib.parse import quote, urlencode

from revisor_client.replies import Answer, Belief, Conflict, ConflictStatus, Fact, Job, Rating, Reply, State, load
from revisor_client.transport import RevisorError, Transport

DEFAULT_URL = "http://127.0.0.1:8000"
PAGE = 500


class Origin(TypedDict, total=False):
    source: str
    speaker: str
    observed_at: date | str
    external_id: str
    end_user: str
    shared: bool


class Document(Origin, total=False):
    text: Required[str]


class RecallOptions(TypedDict, total=False):
    session_id: str | None
    end_user: str | None
    remember: bool
    shared: bool
    only_context: bool
    token_budget: int
    top_k: int
    feedback_influence: float
    as_of: int | date | str
    guidance_mode: Literal["sequential", "concurrent"]


class Revisor:
    """One dataset on one server. It holds no connection, so threads may share it. Refusals raise `RevisorError`."""

    def __init__(self, dataset: str, *, url: str | None = None, key: str | None = None, timeout: float = 600) -> None:
        """`url` and `key` default to REVISOR_URL and REVISOR_KEY."""
        url, key = url or os.environ.get("REVISOR_URL") or DEFAULT_URL, key or os.environ.get("REVISOR_KEY", "")
        self.dataset, self._transport = dataset, Transport(url, key, timeout)
        self._root = f"/api/v1/datasets/{quote(dataset, safe='')}"

    def create(self, policy: Literal["flag", "latest", "trust", "review"] = "flag") -> "Revisor":
        """Create the dataset, unless the key can already open it."""
        try:
            self.call("GET", "")
        except RevisorError as refusal:
            if refusal.field != "dataset":
                raise
            self.call("POST", "/api/v1/datasets", name=self.dataset, policy=policy)
        return self

    def remember(self, text: str, *, wait: bool = True, **origin: Unpack[Origin]) -> Job:
        """With `wait`, the job is done and has its receipt."""
        return load(Job, self.call("POST", "/remember", text=text, wait=wait, **origin))

    def remember_all(self, documents: Iterable[Document], *, wait: bool = True) -> Job:
        """Up to 1,000 documents, in order of arrival."""
        return load(Job, self.call("POST", "/remember", documents=list(documents), wait=wait))

    def remember_file(self, path: str | os.PathLike[str], *, known_as: str = "", wait: bool = True) -> Job:
        """A file is known by `path` as given, or by `known_as`. Sent again after an edit, it replaces itself.
        A bare name could be any folder's file, so it is known by its full path."""
        file, boundary = Path(path), uuid.uuid4().hex
        known_as = known_as or (file if len(file.parts) > 1 else file.resolve()).as_posix()
        parts = {
            'name="paths"': known_as.encode(),
            'name="wait"': json.dumps(wait).encode(),
            'name="files"; filename="file"': file.read_bytes(),
        }
        body = b"".join(
            f"--{boundary}\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode() + content + b"\r\n"
            for names, content in parts.items()
        )
        form = (body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}")
        return load(Job, self._transport.send("POST", f"{self._root}/files", *form))

    def job(self, job_id: int, *, end_user: str | None = None) -> Job:
        return load(Job, self.call("GET", f"/jobs/{job_id}", end_user=end_user))

    def cancel(self, job: Job | int) -> Job:
        """Stop a job that is queued, running or failed. What it had stored is withdrawn."""
        return load(Job, self.call("DELETE", f"/jobs/{job if isinstance(job, int) else job.id}"))

    def recall(self, query: str, **options: Unpack[RecallOptions]) -> Answer:
        return load(Answer, self.call("POST", "/recall", query=query, **options))

    def rate(
        self,
        answer: Answer | int,
        score: int,
        *,
        text: str | None = None,
        reason: Literal["wrong", "outdated", "irrelevant"] | None = None,
    ) -> Rating:
        """From 1 to 5. It steers which facts rank first, and never changes what is believed."""
        qa_id = answer if isinstance(answer, int) else answer.qa_id
        if qa_id is None:
            raise ValueError("An `only_context` reply is not recorded, so it cannot be rated.")
        return load(Rating, self.call("PUT", f"/answers/{qa_id}/feedback", score=score, text=text, reason=reason))

    def facts(self, state: State | None = "alive", *, end_user: str | None = None) -> Iterator[Fact]:
        """Oldest first. With None, in every state. With an end user, in their view."""
        return self._all(Fact, "/facts", state=state, end_user=end_user)

    def conflicts(self, status: ConflictStatus | None = "open", *, end_user: str | None = None) -> list[Conflict]:
        # A list, because deciding them while paging would shift the pages.
        return list(self._all(Conflict, "/conflicts", status=status, end_user=end_user))

    def why(self, belief_id: int, *, end_user: str | None = None) -> Belief:
        return load(Belief, self.call("GET", f"/beliefs/{belief_id}", end_user=end_user))

    def forget(self, fact_id: int, *, end_user: str | None = None) -> int:
        """Erase, for good, what this key or its end user said of a fact. Returns the revision's number."""
        return int(self.call("POST", "/forget", fact_id=fact_id, end_user=end_user)["revision"])

    def share(self, end_user: str, fact_ids: Iterable[int] | None = None) -> int:
        """Let everybody see these private facts, or all of that end user's. Returns the revision's number."""
        chosen = None if fact_ids is None else list(fact_ids)
        return int(self.call("POST", "/share", end_user=end_user, fact_ids=chosen)["revision"])

    def decide(
        self,
        conflict_id: int,
        outcome: Literal["keep", "changed", "both", "neither"],
        fact_id: int | None = None,
        *,
        reason: str | None = None,
    ) -> int:
        """`keep` and `changed` need the fact that stays. Returns the revision's number."""
        decision = {"outcome": outcome, "fact_id": fact_id, "reason": reason}
        return int(self.call("POST", f"/conflicts/{conflict_id}/decision", **decision)["revision"])

    def call(self, method: str, path: str, /, **fields: Any) -> Any:
        """Any route, as plain JSON (or bytes, for a download). `path` follows the dataset's, unless it starts with
        /api. `fields` are the query of a GET or a DELETE, and otherwise the body. Those that are None are left out."""
        path = path if path.startswith("/api/") else self._root + path
        given = {name: value for name, value in fields.items() if value is not None}
        if method not in ("GET", "DELETE"):
            return self._transport.send(method, path, json.dumps(given, default=_as_text).encode())
        query = ("&" if "?" in path else "?") + urlencode(given, doseq=True) if given else ""
        return self._transport.send(method, path + query, None)

    def _all(self, shape: type[Reply], path: str, **filters: Any) -> Iterator[Reply]:
        offset, count = 0, 1
        while offset < count:
            page = self.call("GET", path, limit=PAGE, offset=offset, **filters)
            yield from (load(shape, item) for item in page["items"])
            offset, count = offset + PAGE, page["count"]


def _as_text(value: object) -> str:
    if not isinstance(value, date):
        raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
    return value.isoformat()
