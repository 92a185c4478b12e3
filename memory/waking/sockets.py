import logging

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

logger = logging.getLogger(__name__)


def group_of(dataset_id: int) -> str:
    return f"dataset-{dataset_id}"


def notify(dataset_id: int) -> None:
    """After commit, wake the dataset's sockets. With no channel layer they notice by themselves."""
    layer = get_channel_layer()
    if layer is None:
        return

    def send() -> None:
        try:
            async_to_sync(layer.group_send)(group_of(dataset_id), {"type": "wake"})
        except Exception as error:
            logger.warning("Redis could not be reached, so live updates will be late: %s", error)

    transaction.on_commit(send)
