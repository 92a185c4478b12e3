"""Email messages and their attachments."""

import codecs
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime
from mimetypes import guess_extension

from language.blocks import Block, Kind
from language.errors import RefusalError
from language.limits import MAX_ATTACHMENTS, check_count
from language.reading import mime
from language.reading.contents import Contents, Part
from language.reading.layout import TITLE, Layout, label
from language.reading.lines import lines_of
from language.reading.mail_bodies import Body, body_of, fullest
from language.reading.moments import moment_of
from language.reading.quotations import name_in
from language.reading.text import one_line

_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_MESSAGES = ("message/rfc822", "message/global", mime.ENCODED_MESSAGE)
_BODIES = ("text/plain", "text/html", "text/markdown", "text/enriched")
_SUFFIXES = {"text/calendar": ".ics", "application/ics": ".ics"}
_ADDRESS = re.compile(r'(?:"[^"]{0,200}"|[^,])+')


def read(data: bytes, read_attachment: Callable[[str, bytes], Contents]) -> Contents:
    message = mime.parse(data)
    if not any(header in message for header in ("From", "Subject", "Date")):
        raise RefusalError("file", "The file is not an email: it has no From, Subject or Date. Save it again as .eml.")
    if message.get_content_type() in _ENCRYPTED:
        raise RefusalError("file", "The email is encrypted. Save a decrypted copy.")
    contents, attachments = Contents(), list[MIMEPart]()
    bodies = list(_bodies(message, attachments, contents.unread))
    check_count(len(attachments), MAX_ATTACHMENTS, "attachments")
    sender, sent = label("".join(_names(message, "From")[:1])), _sent(message, contents.unread)
    if bodies or mime.header_of(message, "Subject"):
        contents.parts.append(_laid_out(message, bodies).part(sender, sent))

    names: Counter[str] = Counter()
    calendars: set[tuple[bytes, ...]] = set()
    for attachment in attachments:
        name, payload = _file(attachment, contents.unread)
        if name.endswith(".ics"):  # An invitation carries its event twice.
            if (words := tuple(payload.removeprefix(codecs.BOM_UTF8).split())) in calendars:
                continue
            calendars.add(words)
        names[name] += 1
        key = name if names[name] == 1 else f"{name} ({names[name]})"
        try:
            inner = read_attachment(name, payload)
        except RefusalError as refusal:
            contents.unread.append(f'The attachment "{key}" was not read. {refusal.cause}')
            continue
        inner.parts = [_forwarded(part) if name.endswith(".eml") else _attached(part, sent) for part in inner.parts]
        contents.include(inner, key, f'Attachment "{key}"')
    return contents


def _attached(part: Part, sent: datetime | None) -> Part:
    """The sender need not have written what they attach, so it does not take their name. Its own date comes first."""
    return part if part.observed_at or part.written_at else replace(part, observed_at=sent)


def _forwarded(part: Part) -> Part:
    def quoted(block: Block) -> Block:
        said_at = block.observed_at or part.observed_at or part.written_at
        return replace(block, is_quoted=True, speaker=block.speaker or part.speaker, observed_at=said_at)

    return replace(part, blocks=tuple(each if each.is_quoted else quoted(each) for each in part.blocks))


def _laid_out(message: EmailMessage, bodies: list[Body]) -> Layout:
    layout, subject = Layout(), mime.header_of(message, "Subject")
    headers = {name: ", ".join(_names(message, name)) for name in ("From", "To", "Cc")} | {"Subject": subject}
    head = "\n".join(f"{name}: {value}" for name, value in headers.items() if value)
    blocks = [Block(Kind.HEADING, line.start, line.end) for line in lines_of(head) if line.text]
    if not bodies:  # The subject is the whole message.
        blocks[-1] = Block(Kind.PARAGRAPH, len(head) - len(subject), len(head))
    layout.include(head, blocks)
    if subject:
        layout.outline.open(subject, TITLE)
    for text, blocks in bodies:
        layout.include(text, [_as_signature(block, text, headers["From"]) for block in blocks])
    return layout


def _as_signature(block: Block, text: str, sender: str) -> Block:
    """A line that is only its writer's name states nothing."""
    name = block.speaker if block.is_quoted else sender
    is_name = block.kind == Kind.PARAGRAPH and text[block.start : block.end] in (name, *name.split())
    return replace(block, kind=Kind.HEADING) if is_name else block


def _names(message: EmailMessage, header: str) -> list[str]:
    typed = mime.header_of(message, header)
    senders = [typed] if header == "From" else _ADDRESS.findall(typed)
    return [name for sender in senders if (name := name_in(sender.strip(" ,;")))]


def _sent(message: EmailMessage, unread: list[str]) -> datetime | None:
    raw = mime.header_of(message, "Date")
    try:
        sent = parsedate_to_datetime(raw)
        sent = sent if sent.tzinfo else sent.replace(tzinfo=UTC)
        sent.astimezone(UTC)
    except (ValueError, OverflowError):
        if not (typed := moment_of(raw[:100])) and raw:
            unread.append(f'The date of the email, "{raw}", could not be read.')
        return typed
    return sent


def _bodies(part: MIMEPart, attachments: list[MIMEPart], unread: list[str]) -> Iterator[Body]:
    """What a mail program shows, in order. The other parts are added to `attachments`."""
    kind = part.get_content_type()
    if kind == "multipart/alternative" and part.is_multipart():
        yield from fullest([list(_bodies(child, attachments, unread)) for child in part.iter_parts()])
    elif part.is_multipart() and kind.startswith("multipart/"):
        for child in part.iter_parts():
            yield from _bodies(child, attachments, unread)
    elif kind.startswith("multipart/") or (kind in _BODIES and not (part.is_attachment() or part.get_filename())):
        if (body := body_of(part, unread)).text:
            yield body
    elif kind not in _SIGNATURES:
        attachments.append(part)


def _file(part: MIMEPart, unread: list[str]) -> tuple[str, bytes]:
    kind, name = part.get_content_type(), one_line(part.get_filename() or "")
    if kind in _MESSAGES:
        data = mime.bytes_of(part) if kind == mime.ENCODED_MESSAGE else mime.inside(part)
        return f"{name.removesuffix('.eml') or 'message'}.eml", data
    if part.is_multipart():  # A report on delivery.
        return name or "report.txt", mime.inside(part)
    name = name if "." in name else f"{name or 'attachment'}{_SUFFIXES.get(kind) or guess_extension(kind) or ''}"
    if part.get_content_maintype() == "text" and mime.names_charset(part):
        return name, codecs.BOM_UTF8 + mime.text_of(part, unread).encode()
    return name, mime.bytes_of(part)
