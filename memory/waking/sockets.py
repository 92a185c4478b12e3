import asyncio

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.conf import settings
from django.db import transaction

from memory.waking.outage import through_redis


def group_of(dataset_id: int) -> str:
    return f"dataset-{dataset_id}"


def notify(dataset_id: int) -> None:
    """After commit, wake the dataset's sockets. With no channel layer they notice by themselves."""
    layer = get_channel_layer()
    if layer is None:
        return

    async def send() -> None:
        async with asyncio.timeout(settings.REDIS_SECONDS):
            await layer.group_send(group_of(dataset_id), {"type": "wake"})

    transaction.on_commit(lambda: through_redis(async_to_sync(send), or_else="live updates will be late"))
