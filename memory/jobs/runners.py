"""The two ways in which jobs get run: a thread in the server, or Celery workers. Both call `run_next_batch`."""

import logging
import threading
import time
from collections.abc import Callable

from celery import shared_task
from django.db import close_old_connections

from memory.jobs.run import due_jobs, run_next_batch
from memory.jobs.wake import WORK_TASK, wake_a_worker, work_waiting

logger = logging.getLogger(__name__)

EMBEDDED_POLL_SECONDS = 1
SWEEP_SECONDS = 10


@shared_task(name=WORK_TASK, ignore_result=True)
def work() -> None:
    """Carries no job id: the table says what is due, so a message that is lost or doubled does no harm."""
    close_old_connections()
    while run_next_batch():
        pass


def start_embedded_runner() -> None:
    def wait_and_work() -> None:
        work_waiting.wait(EMBEDDED_POLL_SECONDS)
        work_waiting.clear()
        work()

    _repeat(wait_and_work)


def start_sweeper() -> None:
    """Beside a worker: finds jobs whose wake-up was lost, or whose runner died."""

    def sweep() -> None:
        close_old_connections()
        if due_jobs().exists():
            wake_a_worker()
        time.sleep(SWEEP_SECONDS)

    _repeat(sweep)


def _repeat(step: Callable[[], None]) -> None:
    def loop() -> None:
        while True:
            try:
                step()
            except Exception:
                logger.exception("The job table could not be read; trying again")
                time.sleep(EMBEDDED_POLL_SECONDS)

    threading.Thread(target=loop, daemon=True, name=step.__name__).start()
