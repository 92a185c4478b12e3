"""A mailbox in mbox format. The standard library reads one only from disk, where no unmasked secret may go."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from hashlib import sha256

from language.errors import RefusalError
from language.limits import MAX_MESSAGES, check_count
from language.reading import mime
from language.reading.contents import Contents

# Some programs do not escape a "From " in a body, so a header must follow.
_SEPARATOR = re.compile(rb"^(?:\xef\xbb\xbf)?From [^\n]{0,300}\n(?=[!-9;-~]{1,80}:)", re.MULTILINE)
_HEADER = re.compile(rb"^(?:From|Date|Subject|Message-ID):", re.MULTILINE | re.IGNORECASE)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)
_LONGEST_HEAD = 100_000
_DISCARDED_LABELS = frozenset({"Spam", "Trash", "Drafts", "Draft"})
_EXPUNGED = re.compile(r"[0-9a-f]{3}[89a-f]", re.IGNORECASE)  # Thunderbird keeps deleted mail until it compacts.


def read(data: bytes, read_email: Callable[[str, bytes], Contents]) -> Contents:
    emails = _emails(data if b"\n" in data else data.replace(b"\r", b"\n"))
    read, failures, keys, discarded = [], [], Counter[str](), 0
    for number, email in enumerate(emails, 1):
        subject = ""
        try:
            head = mime.parse(_head(email))
            subject, labels = mime.header_of(head, "Subject"), mime.header_of(head, "X-Gmail-Labels").split(",")
            if _DISCARDED_LABELS.intersection(labels) or _EXPUNGED.fullmatch(mime.header_of(head, "X-Mozilla-Status")):
                discarded += 1
                continue
            identity = mime.header_of(head, "Message-ID").encode() or email.rstrip()
            keys[key := sha256(identity).hexdigest()[:16]] += 1
            key = key if keys[key] == 1 else f"{key}#{keys[key]}"
            read.append((read_email("message.eml", email), key, _named(number, subject)))
        except RefusalError as refusal:
            failures.append(f"{_named(number, subject)} was not read. {refusal.cause}")
    contents = Contents(unread=failures)
    if discarded:
        contents.unread.append(f"Spam, drafts and deleted emails were left out: {discarded:,}.")
    for each in sorted(read, key=lambda each: each[0].parts[0].observed_at or datetime.max.replace(tzinfo=UTC)):
        contents.include(*each)
    return contents


def _named(number: int, subject: str) -> str:
    return f'Email {number}, "{subject}"' if subject else f"Email {number}"


def _head(email: bytes) -> bytes:
    return _BLANK_LINE.split(email[:_LONGEST_HEAD], 1)[0]


def _emails(data: bytes) -> list[bytes]:
    starts: list[re.Match[bytes]] = []
    for found in _SEPARATOR.finditer(data):
        check_count(len(starts) + 1, MAX_MESSAGES, "messages")
        starts.append(found)
    ends = [*(each.start() for each in starts[1:]), len(data)]
    # A line of prose that begins with "From " may have a label below it.
    starts = [each for each, end in zip(starts, ends, strict=False) if _HEADER.search(_head(data[each.end() : end]))]
    if not starts:
        raise RefusalError("file", 'The file is not a mailbox: no line begins an email with "From ". Export it again.')
    spans = zip([0, *(each.end() for each in starts)], [*(each.start() for each in starts), len(data)], strict=True)
    return [_ESCAPED.sub(rb"\1", email) for start, end in spans if (email := data[start:end]).strip()]
