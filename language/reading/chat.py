"""Chats in JSON or JSON Lines: a program's export, or a plain log, which has one part for each message."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import sha256
from itertools import chain, islice
from typing import Any

from dateutil import parser

from language.errors import RefusalError
from language.limits import MAX_MESSAGES, check_characters, check_count
from language.reading import assistants, slack
from language.reading.contents import Contents, Part
from language.reading.conversations import Export, time_of
from language.reading.dates import readings
from language.reading.lines import Voice, lines_of
from language.reading.markup import blocks_said
from language.reading.records import Record, records_in
from language.reading.text import decode, one_line, tidy

# Field names are compared in lower case, with no spaces, hyphens or underscores.
_TEXT = ("content", "text", "message", "body", "value", "parts", "utterance")
_NAME = ("name", "speaker", "displayname", "realname", "username", "author", "sender", "from", "user")
_TIME = ("observedat", "timestamp", "createdat", "createtime", "sentat", "datetime", "date", "time", "ts", "created")
_ID = ("id", "messageid", "uuid")
_THREAD = ("messages", "conversation", "conversations", "chatmessages", "turns")
_ASSISTANT = frozenset({"assistant", "model", "gpt", "chatgpt", "bot"})
_MACHINERY = frozenset({"system", "developer", "tool", "function"})
_TEXT_PIECES = ("text", "input_text", "output_text")
_MACHINE_PIECE = re.compile("tool|function|thinking|reasoning")
_EPOCH = re.compile(r"\d{9,19}(?:\.\d+)?")
_TELLING_RECORDS = 20

Fields = dict[str, Any]


def read(data: bytes) -> Contents:
    unread: list[str] = []
    records = records_in(decode(data, unread), unread)
    first = list(islice(records, _TELLING_RECORDS))
    export, values = Export(), (record.value for record in chain(first, records))
    if any(assistants.is_conversation(record.value) for record in first):
        assistants.add_conversations(export, values)
    elif any(slack.is_message(record.value) for record in first):
        slack.add_channel(export, "", {"": list(values)}, {})
    else:
        return _log(chain(first, records), unread)
    contents = export.contents()
    return Contents(contents.parts, unread + contents.unread)


def _log(records: Iterable[Record], unread: list[str]) -> Contents:
    found = (message for place, record in records for message in _messages(place, record))
    messages = list(islice(found, MAX_MESSAGES + 1))
    check_count(len(messages), MAX_MESSAGES, "messages")
    stamps = [readings(str(_first(fields, _TIME))) for _, fields in messages]
    orders = {both.day_first is not None for both in stamps if both and None in both}
    day_first = orders.pop() if len(orders) == 1 else None
    parts = []
    keys: Counter[str] = Counter()
    for place, fields in messages:
        speaker = _speaker(fields)
        if speaker is None:
            continue
        if not any(name in fields for name in _TEXT):
            unread.append(f'{place} is not a message: it has no "content" or "text".')
        elif text := tidy(_text(_first(fields, _TEXT), place, unread)).strip():
            observed_at = _time(_first(fields, _TIME), day_first, place, unread)
            key = _key(fields, speaker, observed_at, text)
            keys[key] += 1
            check_characters(len(text))
            blocks = tuple(blocks_said(Voice(lines_of(text), speaker, observed_at, is_message=True)))
            parts.append(Part(text, speaker, observed_at, key if keys[key] == 1 else f"{key}#{keys[key]}", blocks))
    if not parts:
        example = '{"role": "user", "content": "..."}'
        cause = " ".join(["The file has no messages.", *unread[:1], f"Write one to a line, like {example}."])
        raise RefusalError("file", cause)
    return Contents(parts, unread)


def _fields(record: Any) -> Fields:
    return (
        {re.sub("[-_ ]", "", name.lower()): value for name, value in record.items()} if isinstance(record, dict) else {}
    )


def _first(fields: Fields, names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def _messages(place: str, record: Any, inherited: Fields | None = None) -> Iterator[tuple[str, Fields]]:
    fields = _fields(record)
    thread = record if isinstance(record, list) else _first(fields, _THREAD)
    if isinstance(thread, list):
        dated = {"created": _first(fields, _TIME)} if _first(fields, _TIME) else inherited
        for number, message in enumerate(thread, 1):
            yield from _messages(f"Message {number} of {place.lower()}", message, dated)
    else:
        yield place, {**(inherited or {}), **fields, **_fields(fields.get("message"))}


def _speaker(fields: Fields) -> str | None:
    """None for a system prompt or a tool's output."""
    who = _first(fields, _NAME)
    role = fields.get("role")
    if isinstance(who, dict):
        role, who = role or who.get("role"), _first(_fields(who), _NAME)
    name = "" if who is None else one_line(str(who))
    kind = one_line(str(role or fields.get("type") or "")).lower()
    # "AI" in capitals is the assistant, while Ai is a given name.
    labels = {kind} if role else {kind, name.lower()}
    if labels & _MACHINERY:
        return None
    if labels & _ASSISTANT or kind == "ai" or (not role and name in ("AI", "ai")):
        return "assistant"
    if name.lower() in ("user", "human") or (not name and kind in ("user", "human")):
        return "user"
    return name or one_line(str(role or ""))


def _text(content: Any, place: str, unread: list[str]) -> str:
    if isinstance(content, list):
        return "\n\n".join(filter(None, (_text(piece, place, unread) for piece in content)))
    if not isinstance(content, dict):
        return "" if content is None else str(content)
    fields = _fields(content)
    kind = str(fields.get("type", "text"))
    if _MACHINE_PIECE.search(kind):
        return ""
    inner = _first(fields, _TEXT)
    if inner is None and not (kind in _TEXT_PIECES and "text" in fields):
        unread.append(f"{place} has a part that is not text, such as a picture.")
    return _text(inner, place, unread)


def _time(value: Any, day_first: bool | None, place: str, unread: list[str]) -> datetime | None:
    if value is None:
        return None
    typed = one_line(str(value))
    try:
        moment = _parse_time(typed, day_first)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return moment.astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        unread.append(f'{place} is kept with no time, because "{typed[:40]}" is unclear. Write 2025-03-31T14:30:00Z.')
        return None


def _parse_time(typed: str, day_first: bool | None) -> datetime:
    if _EPOCH.fullmatch(typed) and (moment := time_of(typed)):
        return moment
    if re.match(r"\d{4}-?\d\d-?\d\d(?:T|$)", typed):
        return datetime.fromisoformat(typed)
    both = readings(typed)
    if both and None in both:
        day_first = both.day_first is not None
    orders = (True, False) if day_first is None else (day_first,)
    # Parsing with two defaults shows up a missing day or year, which dateutil would take from today.
    moments = {
        parser.parse(typed, default=default, dayfirst=order and not typed[:4].isdecimal(), tzinfos=_zone)
        for order in orders
        for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
    }
    if len(moments) > 1:
        raise ValueError(typed)
    return moments.pop()


def _zone(name: str | None, offset: int | None) -> int:
    if name and offset is None:
        raise ValueError(f"{name} may be the name of several time zones")
    return offset or 0


def _key(fields: Fields, speaker: str, observed_at: datetime | None, text: str) -> str:
    """Never the line number, which would shift when a message is added or removed above."""
    if (identifier := _first(fields, _ID)) is not None:
        return one_line(str(identifier))[:100]
    mark = observed_at.isoformat() if observed_at and _first(fields, _TIME[:-1]) else text
    return sha256(f"{speaker}\n{mark}".encode()).hexdigest()[:16]
