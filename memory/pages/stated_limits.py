"""The limits, for pages to state and to check before they send."""

from typing import Any

from django.http import HttpRequest

from language.limits import MAX_FILE_BYTES, MAX_TEXT_CHARACTERS
from memory import limits

LIMITS = {
    "file_bytes": MAX_FILE_BYTES,
    "file_size": limits.FILE_SIZE,
    "files": limits.MAX_FILES_PER_CALL,
    "text": MAX_TEXT_CHARACTERS,
    "query": limits.MAX_QUERY_CHARACTERS,
    "source": limits.SOURCE_CHARACTERS,
}


def stated_limits(request: HttpRequest) -> dict[str, Any]:
    return {"limits": LIMITS}
