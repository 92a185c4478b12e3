"""Whether a file's own bytes hold a secret, as they can where no reader looks: in a comment, a link, an attachment."""

import email
import html
import re
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO

from language.limits import MAX_UNPACKED_BYTES
from language.masking.finding import secrets_in

MOST_LAYERS = 8

_READABLE = re.compile(rb"[\t\n\r -~]{12,}")
_MAIL = re.compile(rb"(?im)^Content-Transfer-Encoding:")
_NEXT_MAIL = re.compile(rb"(?m)^From [^\n]{0,300}\n(?=[\w-]{1,80}:)")
_ATTACHED_MAIL, _AS_FILE = re.compile(rb"(?i)message/rfc822"), b"application/x-attached-mail"
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
# Office cuts a word into runs wherever it was edited.
_RUN_EDGE = re.compile(rb"</(?:\w+:)?t></(?:\w+:)?r>(?:<[^<>]*>){0,20}?<(?:\w+:)?t(?: [^<>]*)?>")
_DICTIONARY_BYTES = 400


class _TooMuchError(Exception):
    pass


def may_hold_secret(data: bytes) -> bool:
    """True too for a file that packs more than can be looked through."""
    try:
        return any(secrets_in(text) for layer in _Unpacker().layers(data, 0) for text in _texts_in(layer))
    except (_TooMuchError, RecursionError):
        return True


def _texts_in(data: bytes) -> set[str]:
    """Without its NULs, UTF-16 reads as ASCII does."""
    text = b"\n".join(_READABLE.findall(_RUN_EDGE.sub(b"", data).replace(b"\0", b""))).decode()
    return {text, html.unescape(re.sub(r"&#\d{8,}", " ", text)).replace("\\/", "/")}


class _Unpacker:
    def __init__(self) -> None:
        self.room = 2 * MAX_UNPACKED_BYTES

    def layers(self, data: bytes, depth: int) -> Iterator[bytes]:
        yield data
        for inner in self._inside(data):
            self.room -= len(inner) + 1000  # So that countless empty parts use it up too.
            if self.room < 0 or depth == MOST_LAYERS:
                raise _TooMuchError
            yield from self.layers(inner, depth + 1)

    def _inside(self, data: bytes) -> Iterator[bytes]:
        if data.startswith(b"PK\3\4"):
            yield from self._members(data)
        elif data.startswith(b"\x1f\x8b"):
            yield self._inflated(memoryview(data))
        elif b"%PDF-" in data[:1024]:
            yield from self._streams(data)
        elif _MAIL.search(data):
            yield from self._encoded_parts(data)

    def _encoded_parts(self, data: bytes) -> Iterator[bytes]:
        """Of each email in a mailbox. An attached email is taken as a file, since it may be in base64 itself."""
        for message in _NEXT_MAIL.split(data):
            for part in email.message_from_bytes(_ATTACHED_MAIL.sub(_AS_FILE, message.lstrip())).walk():
                is_packed = "Content-Transfer-Encoding" in part or part.get_content_type() == _AS_FILE.decode()
                if is_packed and isinstance(body := part.get_payload(decode=True), bytes):
                    yield body.replace(_AS_FILE, b"message/rfc822")

    def _members(self, data: bytes) -> Iterator[bytes]:
        try:
            archive = zipfile.ZipFile(BytesIO(data))
            for member in archive.infolist():
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise _TooMuchError  # The other methods unpack with no bound.
                with archive.open(member) as file:
                    yield file.read(self.room + 1)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError, OSError) as error:
            raise _TooMuchError from error

    def _streams(self, data: bytes) -> Iterator[bytes]:
        starts = [found.end() for found in _STREAM.finditer(data)]
        for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
            dictionary = data[max(0, start - _DICTIONARY_BYTES) : start].rpartition(b" obj")[2]
            if b"/Width" not in dictionary:  # Else a picture.
                yield self._inflated(memoryview(data)[start:end])

    def _inflated(self, data: memoryview) -> bytes:
        try:
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, self.room + 1)
        except zlib.error:
            return b""
