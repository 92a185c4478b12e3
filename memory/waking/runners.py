import logging
import threading

from celery import current_app
from django.conf import settings
from django.db import transaction

logger = logging.getLogger(__name__)

WORK_TASK = "revisor.work"
work_waiting = threading.Event()


def wake_runners() -> None:
    """After commit, say that there is work. The job is already a row, so a lost wake-up only delays it."""
    transaction.on_commit(wake_a_worker if settings.REDIS_URL else work_waiting.set)


def wake_a_worker() -> bool:
    """False when Redis cannot be reached."""
    try:
        current_app.send_task(WORK_TASK, retry=False, ignore_result=True)
    except Exception as error:
        logger.warning("Redis could not be reached, so the job waits for a worker's next sweep: %s", error)
        return False
    return True
