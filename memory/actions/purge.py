"""Copies that outlive a deleted row."""

import logging

from django.db import connection

from memory.models import Dataset
from memory.search.cache import drop_index

logger = logging.getLogger(__name__)


def purge(dataset: Dataset) -> None:
    """Call it after commit. SQLite overwrites what is deleted, but its write-ahead log still has the old pages."""
    drop_index(dataset)
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            if cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                logger.warning("A long read kept erased text in the database's log, until its next checkpoint.")
