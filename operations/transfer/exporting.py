"""Writing a dataset's export."""

import base64
import json
import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.access.roles import role_in
from memory.errors import NotFoundError
from memory.models import Dataset
from memory.models.snapshot import snapshot
from operations.transfer.format.checksum import Checksum
from operations.transfer.format.parts import FORMAT
from operations.transfer.format.version_2 import RECORDS, VERSION
from operations.transfer.tables import LINKS, TABLES

Fields = dict[str, Any]

WITHHELD = "[withheld]"
_NO_DETAILS = {
    **{name: [] for name in ("citations", "conflicts", "history", "used", "used_belief_ids")},
    "pending_checks": 0,
    "failed_checks": 0,
}
_WORDLESS: dict[str, Fields] = {
    "answer": {"query": WITHHELD, "question": "", "text": WITHHELD, "value": "", "details": _NO_DETAILS}
    | {"guidance_ids": [], "document_id": None, "clarified": []},
    "rating": {"text": "", "flagged": False},
}


def export_dataset(dataset: Dataset, user: User, file: IO[bytes]) -> None:
    """A session belongs to its user, so only the owner's export holds everybody's."""
    checksum = Checksum()

    def write(kind: str, fields: Fields) -> str:
        line = json.dumps({"type": kind, **fields}, ensure_ascii=False, default=_as_text)
        file.write(line.encode() + b"\n")
        return line

    with snapshot():
        if not Dataset.objects.filter(pk=dataset.pk).exists():
            raise NotFoundError("dataset", f"The dataset {dataset.name!r} has been deleted.")
        checksum.add(write(FORMAT, {"version": VERSION, "exported_at": timezone.now(), "exported_by": user.pk}))
        export, count = _Export(dataset, user), 0
        for kind in RECORDS:
            for fields in export.records(kind):
                checksum.add(write(kind, fields))
                count += 1
    write("end", {"records": count, "sha256": str(checksum)})


def _as_text(value: datetime | bytes | memoryview) -> str:
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()


class _Export:
    """Weights are replayed from the ratings that stand, so other people's ratings must travel even where their
    sessions may not. They go without names or words, in one session of the exporter's."""

    def __init__(self, dataset: Dataset, user: User) -> None:
        self.dataset, self.user = dataset, user
        self.own = Q() if user.is_superuser else Q(user=user)
        others = dataset.sessions.none() if user.is_superuser else dataset.sessions.exclude(user=user)
        rated = self._rows("answer").filter(session__in=others, rating__isnull=False)
        self.withheld: dict[int, int] = dict(rated.values_list("pk", "session"))
        self.shared_session = min(self.withheld.values(), default=None)

    def records(self, kind: str) -> Iterator[Fields]:
        if kind == "user":
            return self._users()
        if kind == "session":
            return self._sessions()
        if kind == "guidance":
            return self._fields(kind, self.own)
        if kind == "answer":
            return self._answers()
        if kind == "rating":
            return self._ratings()
        return self._fields(kind, Q())

    def _users(self) -> Iterator[Fields]:
        named = Q(pk=self.user.pk)
        for kind, record in RECORDS.items():
            for column in (name for name, target in record.refers.items() if target == "user"):
                rows = self._rows(kind).filter(self.own if kind in ("session", "guidance") else Q())
                named |= Q(pk__in=rows.values(column))
        for user in User.objects.filter(named).order_by("pk"):
            yield {"id": user.pk, "name": user.username, "role": role_in(self.dataset, user)}

    def _sessions(self) -> Iterator[Fields]:
        yield from self._fields("session", self.own)
        if self.shared_session:
            names = {"end_user": WITHHELD, "key": uuid.uuid4().hex, "title": "Other people's ratings"}
            times = dict.fromkeys(("created_at", "updated_at"), timezone.now())
            yield {"id": self.shared_session, "user_id": self.user.pk, **names, **times}

    def _answers(self) -> Iterator[Fields]:
        links: dict[str, dict[int, list[int]]] = {name: defaultdict(list) for name in LINKS}
        for name, (table, column) in LINKS.items():
            rows = table._default_manager.filter(answer__session__dataset=self.dataset).order_by(column)
            for answer, pk in rows.values_list("answer_id", column):
                links[name][answer].append(pk)
        chosen = Q() if self.user.is_superuser else Q(session__user=self.user) | Q(rating__isnull=False)
        for answer in self._fields("answer", chosen):
            answer |= {name: links[name][answer["id"]] for name in LINKS}
            is_withheld = answer["id"] in self.withheld
            yield answer | _WORDLESS["answer"] | {"session_id": self.shared_session} if is_withheld else answer

    def _ratings(self) -> Iterator[Fields]:
        for rating in self._fields("rating", Q()):
            yield rating | _WORDLESS["rating"] if rating["answer_id"] in self.withheld else rating

    def _rows(self, kind: str) -> QuerySet[Any]:
        table, path = TABLES[kind]
        return table._default_manager.filter(**{path: self.dataset.pk})

    def _fields(self, kind: str, chosen: Q) -> Iterator[Fields]:
        columns = [name for name in RECORDS[kind].model_fields if name not in LINKS]
        at_once = 1 if kind == "file" else 500  # A file has its original.
        return self._rows(kind).filter(chosen).order_by("pk").values(*columns).iterator(at_once)
