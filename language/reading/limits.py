"""How much one file may hold."""

import zipfile
from io import BytesIO

from language.errors import RefusalError, TooLargeError

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_TEXT_BYTES = 10 * MEGABYTE
MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_PAGES = 500
MAX_CELLS = 200_000
MAX_MESSAGES = 20_000
MAX_ATTACHMENTS = 50
MAX_ATTACHMENT_DEPTH = 3
MAX_UNREAD = 50

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise TooLargeError("file", f"The file has more than {limit:,} {things}. Split it into smaller files.")


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise TooLargeError("file", f"{what} is larger than {limit // MEGABYTE} MB. Split it into smaller files.")


def open_package(data: bytes, suffix: str) -> zipfile.ZipFile:
    """An Office file's archive, once it is known to unpack to a bearable size."""
    # Office wraps an encrypted package in the container of its old formats.
    if data.startswith(_COMPOUND_FILE):
        raise RefusalError(
            "file", f"The file is password-protected or in an old Office format. Save it as {suffix} with no password."
        )
    package = zipfile.ZipFile(BytesIO(data))
    check_size(sum(member.file_size for member in package.infolist()), MAX_UNPACKED_BYTES, "Unpacked, the file")
    return package
