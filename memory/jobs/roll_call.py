"""Whether a worker is alive. Each answers from a thread of its own, as Celery's ping is not answered during a job."""

import secrets
from contextlib import suppress

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

CALLS = "revisor:roll-call"
SECONDS_TO_ANSWER = 3
SECONDS_KEPT = 10


def a_worker_answers() -> bool:
    """False too if Redis does not."""
    name = f"{CALLS}:{secrets.token_hex(8)}"
    with suppress(redis.RedisError), _client() as client:
        _leave(client, CALLS, name)
        return client.blpop([name], SECONDS_TO_ANSWER) is not None
    return False


def answer_roll_calls() -> None:
    """Until none has come for some seconds."""
    with suppress(redis.RedisError), _client() as client:
        while call := client.blpop([CALLS], SECONDS_TO_ANSWER):
            _leave(client, call[1], "here")  # type: ignore[index]


def _leave(client: redis.Redis, name: str | bytes, value: str) -> None:
    client.pipeline().lpush(name, value).ltrim(name, 0, 999).expire(name, SECONDS_KEPT).execute()  # type: ignore


def _client() -> redis.Redis:
    timeouts = {"socket_timeout": SECONDS_TO_ANSWER + 1, "socket_connect_timeout": settings.REDIS_SECONDS}
    return redis.Redis.from_url(settings.REDIS_URL, retry=Retry(NoBackoff(), 0), **timeouts)
