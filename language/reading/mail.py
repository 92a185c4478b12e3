"""Email messages and their attachments."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from itertools import count, islice
from mimetypes import guess_extension
from typing import Any, cast

from language.blocks import Block, Kind
from language.errors import RefusalError
from language.limits import MAX_ATTACHMENTS, MAX_MAIL_PARTS, check_characters, check_count
from language.reading.contents import Contents
from language.reading.layout import TITLE, Layout
from language.reading.lines import lines_of
from language.reading.markup import blocks_of
from language.reading.quotations import name_in
from language.reading.text import one_line, tidy

_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def read(data: bytes, read_attachment: Callable[[str, bytes], Contents]) -> Contents:
    message = _parsed(data.removeprefix(codecs.BOM_UTF8).lstrip())
    if not any(header in message for header in ("From", "Subject", "Date")):
        raise RefusalError("file", "The file is not an email: it has no From, Subject or Date. Save it again as .eml.")
    if message.get_content_type() in _ENCRYPTED:
        raise RefusalError("file", "The email is encrypted. Save a decrypted copy.")
    unread: list[str] = []
    sender, sent = _sender(message), _sent(message, unread)
    headers = {"From": sender, "Subject": one_line(message.get("Subject", ""))}
    body = message.get_body(("plain", "html"))
    text = _text(body, unread) or _text(message.get_body(("html",)), unread)
    layout = _laid_out(headers, text)
    parts = [layout.part(sender, sent)] if text or headers["Subject"] else []

    attachments = list(islice(_attachments(message, body), MAX_ATTACHMENTS + 1))
    check_count(len(attachments), MAX_ATTACHMENTS, "attachments")
    names: Counter[str] = Counter()
    for name, payload in attachments:
        names[name] += 1
        label = name if names[name] == 1 else f"{name} ({names[name]})"
        try:
            contents = read_attachment(name, payload)
        except RefusalError as refusal:
            unread.append(f'The attachment "{label}" was not read. {refusal.cause}')
            continue
        # The sender need not have written what they attach, so it does not take their name.
        for part in contents.parts:
            key = f"{label}/{part.key}" if part.key else label
            parts.append(replace(part, key=key, observed_at=part.observed_at or sent))
        unread += [f'Attachment "{label}": {note}' for note in contents.unread]
    return Contents(parts, unread)


def _laid_out(headers: dict[str, str], body: str) -> Layout:
    layout = Layout()
    if headers["Subject"]:
        layout.outline.open(headers["Subject"], TITLE)
    head = "\n".join(f"{name}: {value}" for name, value in headers.items() if value)
    layout.include(head, [Block(Kind.HEADING, line.start, line.end) for line in lines_of(head) if line.text])
    layout.include(body, blocks_of(body, is_whole=False))
    return layout


def _parsed(data: bytes) -> EmailMessage:
    made = count(1)

    def part(policy: Any) -> EmailMessage:
        check_count(next(made), MAX_MAIL_PARTS, "parts")
        return EmailMessage(policy)

    return message_from_bytes(data, policy=policy.default.clone(message_factory=cast(Any, part)))


def _sender(message: EmailMessage) -> str:
    header = message.get("From")
    if header is None or not header.addresses:
        return ""
    address = header.addresses[0]
    name = address.display_name or (address.addr_spec if address.domain else address.username)
    # Raw UTF-8 in an address reaches here as escaped bytes.
    name = one_line(name.encode(errors="surrogateescape").decode(errors="replace"))
    return name_in(name)


def _sent(message: EmailMessage, unread: list[str]) -> datetime | None:
    header = message.get("Date")
    if header is None:
        return None
    if header.datetime is None:
        unread.append(f'The date of the email, "{one_line(header)}", could not be read.')
        return None
    return header.datetime if header.datetime.tzinfo else header.datetime.replace(tzinfo=UTC)


def _text(body: MIMEPart | None, unread: list[str]) -> str:
    if body is None:
        return ""
    if not body.get_param("charset"):
        body.set_param("charset", "utf-8")  # The standard says ASCII, which this includes.
    text = body.get_content()
    if body.get_content_subtype() != "html":
        check_characters(len(text) - text.count("\r\n"))
    text = tidy(text)
    if "\ufffd" in text:
        unread.append("Some characters of the email are not in the encoding that it declares, and were lost.")
    if body.get_content_subtype() == "html":
        from language.reading import html

        page = html.read(codecs.BOM_UTF8 + text.encode())
        text = page.parts[0].text
        unread += page.unread
    elif str(body.get_param("format")).lower() == "flowed":
        joint = "" if str(body.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)^(?!>|-- $)(.*) \n(?=[^>\n])", rf"\1{joint}", text)
    return text.strip()


def _attachments(part: MIMEPart, body: MIMEPart | None) -> Iterator[tuple[str, bytes]]:
    kind = part.get_content_type()
    name = one_line(part.get_filename() or "")
    if kind == "message/rfc822":
        yield f"{name.removesuffix('.eml') or 'message'}.eml", part.get_content().as_bytes()
    elif part.is_multipart():
        for child in part.iter_parts():
            # The other alternatives repeat the body.
            if kind != "multipart/alternative" or child.is_multipart() or child.get_filename():
                yield from _attachments(child, body)
    elif part is not body and kind not in _SIGNATURES and (name or part.is_attachment() or kind == "text/plain"):
        payload = part.get_payload(decode=True)
        yield name or f"attachment{guess_extension(kind) or ''}", payload if isinstance(payload, bytes) else b""
