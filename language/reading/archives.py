"""The zip files that ChatGPT, Claude, Slack, WhatsApp and Google Takeout hand out."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from language.errors import RefusalError
from language.limits import MAX_MESSAGES, MAX_UNPACKED_BYTES, check_count, check_size
from language.reading import assistants, slack
from language.reading.contents import Contents
from language.reading.conversations import Export
from language.reading.omissions import Omissions
from language.reading.records import records_in
from language.reading.text import decode

_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_CHAT_OR_MAILBOX = re.compile(r"_chat\.txt|.*WhatsApp.*\.txt|(?:.*\.)?mbox")
_DOCUMENTS = (".pdf", ".docx", ".xlsx", ".csv", ".txt", ".md", ".ics")
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.DS_Store$|\._)|/$")
_NO_EXPORT = (
    "The zip file is not an export of ChatGPT, Claude, Slack, WhatsApp or a mailbox. Unzip it, and upload the folder."
)


class _Archive:
    def __init__(self, data: bytes) -> None:
        self._zip, self._unpacked = ZipFile(BytesIO(data)), 0
        check_count(len(self._zip.infolist()), 5 * MAX_MESSAGES, "files in it")
        listed = sorted(self._zip.infolist(), key=lambda member: member.filename)
        self.unopened = {_path(member): member for member in listed if not _CLUTTER.search(member.filename)}
        if any(member.flag_bits & 1 for member in self.unopened.values()):
            raise RefusalError("file", "The zip file is password-protected. Zip it again with no password.")

    def named(self, pattern: re.Pattern[str]) -> list[PurePosixPath]:
        return [path for path in self.unopened if pattern.fullmatch(path.name)]

    def take(self, path: PurePosixPath) -> bytes:
        member = self.unopened.pop(path)
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # The other methods unpack with no bound.
            raise RefusalError("file", "It is packed by a method other than Deflate. Zip it again.")
        check_size(self._unpacked + member.file_size, MAX_UNPACKED_BYTES, "Unpacked, the file")
        self._unpacked += member.file_size
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)  # One that understates its size fails on its CRC.
        except (BadZipFile, zlib.error, EOFError):
            raise RefusalError("file", "It is damaged. Download the export again.") from None

    def records(self, path: PurePosixPath, unread: list[str]) -> list[Any]:
        notes: list[str] = []
        try:
            return [record.value for record in records_in(decode(self.take(path), notes), notes)]
        except RefusalError as refusal:
            notes.append(f"It was not read. {refusal.cause}")
            return []
        finally:
            unread += [f"{path}: {note}" for note in notes]


def read(data: bytes, read_member: Callable[[str, bytes], Contents]) -> Contents:
    archive = _Archive(data)
    if archive.named(_CONVERSATIONS):
        contents = _assistant(archive)
    elif archive.named(_DAY):
        contents = _slack(archive)
    elif main := archive.named(_CHAT_OR_MAILBOX):
        contents = Contents()
        attached = [path for path in archive.unopened if path.suffix.lower() in _DOCUMENTS and path not in main]
        for path in (*main, *attached):
            try:
                contents.include(read_member(path.name, archive.take(path)), str(path), f'"{path}"')
            except RefusalError as refusal:
                contents.unread.append(f'"{path}" was not read. {refusal.cause}')
    else:
        raise RefusalError("file", _NO_EXPORT)
    others = Omissions()
    for path in archive.unopened:
        others.add("The rest of the zip file", str(path))
    contents.unread += others.sentences()
    return contents


def _path(member: ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))


def _assistant(archive: _Archive) -> Contents:
    export, paths = Export(), archive.named(_CONVERSATIONS)
    assistants.add_conversations(export, (record for path in paths for record in archive.records(path, export.unread)))
    return export.contents()


def _slack(archive: _Archive) -> Contents:
    export = Export()
    lists = archive.named(re.compile(r"(?:org_)?users\.json"))
    names = slack.names_of([user for path in lists for user in archive.records(path, export.unread)])
    channels = defaultdict(list)
    for path in archive.named(_DAY):
        channels[path.parent.name].append(path)
    for channel, paths in channels.items():
        days = {f"{channel}/{path.stem}": archive.records(path, export.unread) for path in paths}
        slack.add_channel(export, channel, days, names)
    return export.contents()
