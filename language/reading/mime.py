"""Parsing an email, and turning its headers and parts into text."""

import codecs
import re
from email import message_from_bytes
from email.message import EmailMessage, MIMEPart
from email.policy import EmailPolicy
from itertools import count
from typing import Any, cast

import webencodings

from language.limits import MAX_MAIL_PARTS, check_count
from language.reading.text import decode, one_line, tidy

ENCODED_MESSAGE = "application/x-encoded-message"
# Programs call any text ASCII, and the last is the standard's name for the encodings that it refuses to read.
_SAY_NOTHING = ("us-ascii", "ascii", "replacement")
_PADDED_BREAK = re.compile(r"=[ \t]+(?=\r?\n)")
_ENCODED_WORD = re.compile(r"=\?([\w.:-]{1,40})(?=\?[bq]\?)", re.IGNORECASE)


class _Part(EmailMessage):
    def get_content_type(self) -> str:
        """The parser would take the base64 of an attached message for that message."""
        kind = super().get_content_type()
        is_encoded = str(self.get("Content-Transfer-Encoding", "")).strip().lower() in ("base64", "quoted-printable")
        return ENCODED_MESSAGE if kind.startswith("message/") and is_encoded else kind


class _Policy(EmailPolicy):
    def header_fetch_parse(self, name: str, value: Any) -> Any:
        """A header may hold raw bytes, or words in a charset that Python knows by another name."""
        if type(value) is str:
            value = value if value.isascii() else decode(value.encode(errors="surrogateescape"), [])
            value = _ENCODED_WORD.sub(_in_pythons_name, value)
        return super().header_fetch_parse(name, value)


def _in_pythons_name(word: re.Match[str]) -> str:
    encoding = _encoding(word[1].lower())
    return f"=?{encoding.codec_info.name}" if encoding else word[0]


def parse(data: bytes) -> EmailMessage:
    made = count(1)

    def part(policy: Any) -> EmailMessage:
        check_count(next(made), MAX_MAIL_PARTS, "parts")
        return _Part(policy)

    policy: Any = _Policy(message_factory=cast(Any, part), refold_source="none")
    return message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=policy)


def bytes_of(part: MIMEPart) -> bytes:
    encoding = str(part.get("Content-Transfer-Encoding", "")).strip().lower()
    if encoding:  # The standard library knows neither its name nor a soft line break with a space after it.
        part.replace_header("Content-Transfer-Encoding", encoding)
    if encoding == "quoted-printable" and isinstance(typed := part.get_payload(), str) and typed.isascii():
        part.set_payload(_PADDED_BREAK.sub("=", typed))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def inside(part: MIMEPart) -> bytes:
    """The message or report that a part holds."""
    return b"".join(each.as_bytes() for each in cast(list[MIMEPart], part.get_payload()))


def header_of(message: EmailMessage, name: str) -> str:
    """As free text. The strict parsers fail on many a real header, such as a name with a comma and no quotes."""
    raw = next((value for each, value in message.raw_items() if each.lower() == name.lower()), "")
    is_plain = raw.isascii() and "=?" not in raw  # The parser's cost grows with the square of a header's length.
    return one_line(raw if is_plain else str(message.policy.header_fetch_parse("Comments", raw)))


def names_charset(part: MIMEPart) -> bool:
    return _encoding(part.get_content_charset("")) is not None


def text_of(part: MIMEPart, unread: list[str]) -> str:
    if not (encoding := _encoding(part.get_content_charset(""))):
        return decode(bytes_of(part), unread)
    text, _ = webencodings.decode(bytes_of(part), encoding)
    if "\ufffd" in text:
        unread.append(f"Some characters are not in {encoding.name}, the encoding that the email names, and were lost.")
    return tidy(text)


def _encoding(name: str) -> webencodings.Encoding | None:
    encoding = None if name in _SAY_NOTHING else webencodings.lookup(name)
    return encoding if encoding and encoding.name not in _SAY_NOTHING else None
