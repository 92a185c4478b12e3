"""The archives that Office files are."""

import zipfile
from collections.abc import Iterator
from io import BytesIO

from language.errors import RefusalError
from language.limits import MAX_ELEMENTS, MAX_UNPACKED_BYTES, check_count, check_size

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def open_package(data: bytes, suffix: str) -> zipfile.ZipFile:
    """The archive, once it is known to unpack to a bearable size."""
    # Office wraps an encrypted package in the container of its old formats.
    if data.startswith(_COMPOUND_FILE):
        raise RefusalError(
            "file", f"The file is password-protected or in an old Office format. Save it as {suffix} with no password."
        )
    package = zipfile.ZipFile(BytesIO(data))
    check_size(unpacked_size(package), MAX_UNPACKED_BYTES, "Unpacked, the file")
    elements = 0
    for _, xml in markup_in(package):
        elements += xml.count(b"<") - xml.count(b"</")
        check_count(elements, MAX_ELEMENTS, "elements of markup")
    return package


def unpacked_size(package: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in package.infolist())


def markup_in(package: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    for member in package.infolist():
        with package.open(member) as file:
            # The libraries read a member with no bound, so one that understates its size must fail here, on its CRC.
            content = file.read(member.file_size + 1)
        if member.filename.endswith((".xml", ".rels")):
            yield member.filename, content
