import threading

from celery import current_app
from django.conf import settings
from django.db import transaction

from memory.waking.outage import through_redis

WORK_TASK = "revisor.work"
work_waiting = threading.Event()


def wake_runners() -> None:
    """After commit, say that there is work. The job is already a row, so a lost wake-up only delays it."""
    transaction.on_commit(wake_a_worker if settings.REDIS_URL else work_waiting.set)


def wake_a_worker() -> bool:
    """False when Redis cannot be reached."""
    return through_redis(
        lambda: current_app.send_task(WORK_TASK, retry=False, ignore_result=True),
        or_else="jobs wait for a worker's next sweep",
    )
