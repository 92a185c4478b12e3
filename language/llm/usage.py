"""Counting calls and tokens for whoever caused them: a job's batch, or a turn."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pydantic import BaseModel


class Usage(BaseModel):
    """Requests to the language model, failed ones included, and tokens as its server reported them."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


_meter: ContextVar[Usage | None] = ContextVar("meter", default=None)
_lock = threading.Lock()


@contextmanager
def metered(usage: Usage | None = None) -> Iterator[Usage]:
    """Adds to `usage`, if one is given. Only the innermost meter counts, so nothing is counted twice."""
    usage = usage or Usage()
    token = _meter.set(usage)
    try:
        yield usage
    finally:
        _meter.reset(token)


def spent_so_far() -> Usage:
    return (_meter.get() or Usage()).model_copy()


def count(*, calls: int = 0, input_tokens: int = 0, output_tokens: int = 0) -> None:
    if usage := _meter.get():
        with _lock:
            usage.calls += calls
            usage.input_tokens += input_tokens
            usage.output_tokens += output_tokens
