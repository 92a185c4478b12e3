"""Doing without Redis. One that is silent costs each call its timeout, so after a failure it is left alone a while."""

import logging
import time
from collections.abc import Callable

logger = logging.getLogger(__name__)

SECONDS_WITHOUT_REDIS = 10

_down_until = 0.0


def is_down() -> bool:
    return time.monotonic() < _down_until


def note_outage(consequence: str, error: Exception) -> None:
    global _down_until
    _down_until = time.monotonic() + SECONDS_WITHOUT_REDIS
    logger.warning("Redis could not be reached, so %s: %s", consequence, str(error) or "It does not answer.")


def through_redis(send: Callable[[], object], *, or_else: str) -> bool:
    """Whether it was sent. `or_else` tells the log what follows if it was not."""
    if is_down():
        return False
    try:
        send()
    except Exception as error:
        note_outage(or_else, error)
        return False
    return True
