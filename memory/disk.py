"""Knowing a full disk from other failures, and whether the store has room again."""

import errno
import logging
import secrets
import shutil
import sqlite3
import threading
from pathlib import Path

from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from memory.errors import DiskFullError

logger = logging.getLogger(__name__)

LEAST_ROOM_BYTES = 1024 * 1024
FULL = "The disk is full, or past its quota. What was stored before is safe. Free some space, then try again."
# SQLite says "full" only where a page does not fit. A quota, or no room for its shared memory, is an "I/O error".
_SQLITE = {"SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_SHMOPEN"}
_POSTGRESQL = "53100"

_write_failed = threading.Event()


def full_disk_in(failure: BaseException | None) -> DiskFullError | None:
    """The refusal to give, if a full disk lies behind this failure. The store then has no room until a write fits."""
    while failure:
        if isinstance(failure, DiskFullError):
            return failure
        if (
            (isinstance(failure, sqlite3.Error) and getattr(failure, "sqlite_errorname", "") in _SQLITE)
            or (isinstance(failure, OSError) and failure.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))
            or getattr(failure, "sqlstate", "") == _POSTGRESQL
        ):
            logger.error("The disk is full: %s", failure)
            _write_failed.set()
            return DiskFullError("disk", FULL)
        failure = failure.__cause__ or failure.__context__
    return None


def has_room() -> bool:
    """PostgreSQL does not say how much it has left, and no store knows its quota: there, a failed write tells."""
    if connection.vendor == "sqlite":
        folder = Path(connection.settings_dict["NAME"]).parent
        if shutil.disk_usage(folder).free < LEAST_ROOM_BYTES:
            return False
    if _write_failed.is_set():
        try:
            _write_and_delete()
        except DatabaseError:
            return False
        _write_failed.clear()
    return True


def _write_and_delete() -> None:
    """In one transaction, whose log holds the bytes all the same. They are random, lest they be compressed."""
    from django.contrib.sessions.models import Session

    with transaction.atomic():
        filling = secrets.token_urlsafe(LEAST_ROOM_BYTES)[:LEAST_ROOM_BYTES]
        Session.objects.create(pk=secrets.token_hex(16), session_data=filling, expire_date=timezone.now()).delete()
