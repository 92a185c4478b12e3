"""iCalendar files and invitations: each event or task under its name, with its times and place as cells."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

from icalendar import Calendar, Component

from language.blocks import Block, Kind
from language.reading.contents import Contents
from language.reading.dates import spell, spell_moment
from language.reading.layout import Layout, label
from language.reading.markup import blocks_of
from language.reading.text import decode_document, one_line, tidy

# A space at the end of a line counts only where the next line continues it.
_PADDED = re.compile(r"(\S)[ \t]+(?=\n\S|\n*\Z)")
_HEADERS = {
    "DTSTART": "Starts",
    "DTEND": "Ends",
    "DURATION": "Duration",
    "DUE": "Due",
    "RRULE": "Repeats",
    "EXDATE": "Except",
    "LOCATION": "Location",
    "ORGANIZER": "Organiser",
    "ATTENDEE": "Invited",
    "URL": "Link",
    "COMMENT": "Comment",
}


def read(data: bytes) -> Contents:
    unread: list[str] = []
    layout, stamps = Layout(), []
    text = _PADDED.sub(r"\1", decode_document(data, unread))
    for calendar in Calendar.from_ical(text, multiple=True):
        for event in (each for each in calendar.walk() if each.name in ("VEVENT", "VTODO", "VJOURNAL")):
            name = one_line(str(event.get("SUMMARY", ""))) or "Event"
            layout.heading(name)
            for header, value in _fields(event, is_cancelled=calendar.get("METHOD") == "CANCEL"):
                line = f"{header}: {value}"
                cell = Block(Kind.CELL, len(header) + 2, len(line), header=header, row=label(name))
                layout.include(line, [cell])
            description = tidy(str(event.get("DESCRIPTION", ""))).strip()
            layout.include(description, blocks_of(description, is_whole=False))
            unread += [f'The {field} of the event "{name}" could not be read.' for field, _ in event.errors]
            stamps += [] if event.errors else [getattr(event.get("DTSTAMP"), "dt", None)]
    written = max((each for each in stamps if isinstance(each, datetime) and each.tzinfo), default=None)
    return Contents([layout.part(observed_at=written)], unread)


def _fields(event: Component, *, is_cancelled: bool) -> Iterator[tuple[str, str]]:
    damaged = {field for field, _ in event.errors}
    for field, header in _HEADERS.items():
        values = [] if field in damaged else event.get(field, [])
        texts = (_in_words(field, each) for each in (values if isinstance(values, list) else [values]))
        if text := one_line(", ".join(texts)):
            yield header, text
    status = "cancelled" if is_cancelled else one_line(str(event.get("STATUS", ""))).lower()
    if status not in ("", "confirmed"):
        yield "Status", status


def _in_words(field: str, value: Any) -> str:
    if field in ("ORGANIZER", "ATTENDEE"):
        return str(value.params.get("CN") or value.split(":", 1)[-1])
    if field == "RRULE":
        rules = ((name.lower(), ", ".join(map(_spelled, parts))) for name, parts in value.items() if name != "WKST")
        return ", ".join(text.lower() if name == "freq" else f"{name} {text}" for name, text in rules)
    if field == "EXDATE":
        return ", ".join(_spelled(each.dt) for each in value.dts)
    moment = getattr(value, "dt", value)
    # An event of whole days is written as ending on the day after its last.
    return _spelled(moment - timedelta(1) if field == "DTEND" and type(moment) is date else moment)


def _spelled(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{spell_moment(value)} {value.tzname() or ''}".strip()
    if isinstance(value, timedelta):
        return f"{value // timedelta(minutes=1)} minutes"
    return spell(value) if isinstance(value, date) else str(value)
