"""The conversations of an export, each as a document whose blocks have their own speakers and times."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from language.errors import RefusalError
from language.limits import MAX_MESSAGES, MAX_TEXT_CHARACTERS, check_count
from language.reading.contents import Contents, Part
from language.reading.layout import LONGEST_LABEL, Layout, label
from language.reading.lines import Voice, lines_of
from language.reading.markup import blocks_said
from language.reading.text import one_line, tidy

logger = logging.getLogger(__name__)

PICTURES = "Pictures and files whose text is not in the export"
_LAST_EPOCH_SECOND = 10**11
_FRAME = 2 * LONGEST_LABEL  # Room for a speaker and a time, or for a title.


class Message(NamedTuple):
    text: str
    speaker: str = ""
    sent: datetime | None = None
    is_quoted: bool = False  # Pasted, attached or shared: the words are not its sender's.


class Export:
    """Gathers conversations, so that one which cannot be read costs only itself."""

    def __init__(self) -> None:
        self.left_out: Counter[str] = Counter()
        self.unread: list[str] = []
        self._parts: list[Part] = []
        self._keys: Counter[str] = Counter()

    def add(self, title: str, key: str, read: Callable[[], list[Message]]) -> None:
        """A conversation is known again by its key, or else by its title and its first message."""
        try:
            messages = [each._replace(text=text) for each in read() if (text := tidy(each.text).strip())]
            parts = list(_parts(title, messages))
        except MemoryError:
            raise
        except Exception as error:  # Any field may be missing, or of any type.
            logger.info("Could not read a conversation", exc_info=True)
            cause = error.cause if isinstance(error, RefusalError) else "It is damaged, or of an unknown shape."
            self.unread.append(f'The conversation "{one_line(title or key) or "Untitled"}" was not read. {cause}')
            return
        key = one_line(key) or sha256(repr((title, messages[:1])).encode()).hexdigest()[:16]
        for part in parts:
            self._keys[key] += 1
            self._parts.append(replace(part, key=key if self._keys[key] == 1 else f"{key}#{self._keys[key]}"))
        check_count(len(self._parts), MAX_MESSAGES, "conversations")

    def contents(self) -> Contents:
        """Oldest first, since the programs list them newest first."""
        parts = sorted(self._parts, key=lambda part: part.observed_at or datetime.max.replace(tzinfo=UTC))
        counts = [f"{what} were left out: {count:,}." for what, count in self.left_out.items() if count]
        return Contents(parts, self.unread + counts)


def time_of(value: Any) -> datetime | None:
    """From ISO 8601, or from Unix time in seconds or any thousandth of them."""
    with suppress(TypeError, ValueError, OverflowError, OSError):
        seconds = int(float(value))
        while seconds > _LAST_EPOCH_SECOND:
            seconds //= 1000
        return datetime.fromtimestamp(seconds, UTC) if seconds > 0 else None
    with suppress(TypeError, ValueError, OverflowError):
        moment = datetime.fromisoformat(value)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    return None


def _parts(title: str, messages: list[Message]) -> Iterator[Part]:
    """More than one, if it is too long for a document."""
    run: list[Message] = []
    size = len(title) + _FRAME
    for message in messages:
        if run and size + len(message.text) + _FRAME > MAX_TEXT_CHARACTERS:
            yield _part(title, run)
            run, size = [], len(title) + _FRAME
        run.append(message)
        size += len(message.text) + _FRAME
    if run:
        yield _part(title, run)


def _part(title: str, messages: list[Message]) -> Part:
    layout = Layout()
    layout.title(title)
    for text, speaker, sent, is_quoted in messages:
        speaker = label(one_line(speaker))
        layout.announce(speaker, sent)
        voice = Voice(lines_of(text), speaker, sent, is_quoted, is_message=not is_quoted)
        layout.include(text, blocks_said(voice), runs_on=True)
    times = [each.sent for each in messages if each.sent and not each.is_quoted]
    return layout.part(observed_at=max(times, default=None))
