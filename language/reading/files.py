"""Read a file of any supported type."""

import logging
from functools import partial
from importlib import import_module
from pathlib import PurePath

from language.errors import RefusalError
from language.reading.contents import Contents, Part
from language.reading.limits import MAX_ATTACHMENT_DEPTH, MAX_FILE_BYTES, MAX_UNREAD, check_size

__all__ = ["SUFFIXES", "Contents", "Part", "read_file"]

logger = logging.getLogger(__name__)

# Modules are named, not imported, so that a format's library loads only when such a file arrives.
_READERS = {
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".pdf": "pdf",
    ".docx": "docx",
    ".html": "html",
    ".htm": "html",
    ".eml": "mail",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".jsonl": "chat",
    ".ndjson": "chat",
    ".json": "chat",
}
_SAVE_AS = {".doc": ".docx", ".odt": ".docx", ".rtf": ".docx", ".xls": ".xlsx", ".ods": ".xlsx", ".msg": ".eml"}

SUFFIXES = frozenset(_READERS)


def read_file(name: str, data: bytes) -> Contents:
    """The file's text, in at least one part. Raises `RefusalError` if there is none to be had."""
    contents = _read(name, data, depth=0)
    unread = list(dict.fromkeys(contents.unread))
    if len(unread) > MAX_UNREAD:
        unread[MAX_UNREAD - 1 :] = [f"{len(unread) - MAX_UNREAD + 1:,} more things could not be read."]
    return Contents(contents.parts, unread)


def _read(name: str, data: bytes, depth: int) -> Contents:
    suffix = PurePath(name.strip()).suffix.lower()
    if suffix not in _READERS:
        kind = f"Files of type {suffix}" if suffix else "Files with no suffix"
        fix = _SAVE_AS.get(suffix) or f"one of {', '.join(sorted(SUFFIXES))}"
        raise RefusalError("file", f"{kind} cannot be read. Save it as {fix}.")
    if depth > MAX_ATTACHMENT_DEPTH:
        raise RefusalError("file", "It is nested in too many emails. Save it as a file of its own.")
    check_size(len(data), MAX_FILE_BYTES, "The file")
    if not data.strip():
        raise RefusalError("file", "The file is empty. Check that it was saved in full.")
    read = import_module(f"language.reading.{_READERS[suffix]}").read
    try:
        contents = read(data, partial(_read, depth=depth + 1)) if suffix == ".eml" else read(data)
    except RefusalError:
        raise
    except Exception as error:
        # The libraries raise errors of every class on a damaged file.
        logger.info("Could not read a %s file", suffix, exc_info=True)
        cause = f"The file is damaged, or is not really a {suffix} file. Open it and save it again as {suffix}."
        raise RefusalError("file", cause) from error
    parts = [part for part in contents.parts if part.text.strip()]
    if not parts:
        raise RefusalError(
            "file", " ".join(["The file has no text.", *(contents.unread[:3] or ["Check its contents."])])
        )
    return Contents(parts, contents.unread)
