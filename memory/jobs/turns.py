"""Whose turn it is. A runner shares its time between queues, so that nobody waits behind somebody else's folder."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Min, QuerySet

from memory.models import Job

# One sender's long jobs in one dataset, or their short ones.
Queue = tuple[int, str, bool]
QUEUE_FIELDS = ("dataset_id", "actor", "is_long")

# A queue that has had the runner for a second yields to the others for this many, if they have work.
YIELD_PER_SECOND = 5
# So that a stream of newcomers cannot keep a folder waiting for ever.
MOST_SECONDS_YIELDED = 30
# Enough that one is still free after other runners have claimed theirs.
JOBS_OFFERED = 10

_yields_until: dict[Queue, float] = {}
_lock = threading.Lock()


def in_turn(jobs: QuerySet[Job]) -> Iterator[int]:
    """Their ids: first from the queue that has had least of this process lately, then from the longest waiting."""
    waiting_since = {row[:-1]: row[-1] for row in jobs.values_list(*QUEUE_FIELDS).annotate(Min("updated_at"))}
    with _lock:
        now = time.monotonic()
        for queue in [queue for queue, until in _yields_until.items() if until <= now]:
            del _yields_until[queue]
        queues = sorted(waiting_since, key=lambda queue: (_yields_until.get(queue, 0), waiting_since[queue]))
    for dataset, actor, is_long in queues:
        # Long jobs take turns among themselves too. Short ones are finished in the order in which they were sent.
        ordered = jobs.filter(dataset=dataset, actor=actor, is_long=is_long).order_by("updated_at" if is_long else "pk")
        yield from ordered.values_list("pk", flat=True)[:JOBS_OFFERED]


@contextmanager
def turn_of(job: Job) -> Iterator[None]:
    """Charge the time to the job's queue."""
    queue, started = (job.dataset_id, job.actor, job.is_long), time.monotonic()
    try:
        yield
    finally:
        with _lock:
            now = time.monotonic()
            until = max(_yields_until.get(queue, 0), now) + YIELD_PER_SECOND * (now - started)
            _yields_until[queue] = min(until, now + MOST_SECONDS_YIELDED)
