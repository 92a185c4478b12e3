"""What a caller is told about an exception, whether in a reply or in a stream."""

import logging

from language.engine.hub import ModelUnavailableError
from memory.disk import full_disk_in
from memory.errors import RefusalError

logger = logging.getLogger(__name__)


def reported(failure: Exception, doing: str) -> tuple[int, str, str]:
    """Its status, field and cause. Of an unexpected one, only the log gets the details."""
    failure = full_disk_in(failure) or failure
    if isinstance(failure, RefusalError):
        return failure.status, failure.field, failure.cause
    if isinstance(failure, ModelUnavailableError):
        return 503, "model", str(failure)
    logger.error("%s failed", doing, exc_info=failure)
    return 500, "server", "Something went wrong on the server. Its log has the details."
