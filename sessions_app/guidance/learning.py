"""What one message does to a session's guidance."""

import logging
import re
from dataclasses import dataclass, field, replace

from language.turns.message import LASTING_CONFIDENCE, Message
from language.turns.protocol import Act, Part
from sessions_app.guidance.amendments import named_by, stopped_by
from sessions_app.guidance.entries import drop, keep, learn, of_session
from sessions_app.guidance.formats import formats_in
from sessions_app.models import Answer, Guidance, Session

logger = logging.getLogger(__name__)

_FOR_GOOD = re.compile(r"\b(?:always|never(?! ?mind))\b", re.IGNORECASE)


@dataclass
class Taught:
    learned: list[Guidance] = field(default_factory=list)
    kept: list[Guidance] = field(default_factory=list)  # Of those, the ones that later sessions start with.
    superseded: list[Guidance] = field(default_factory=list)
    dropped: list[Guidance] = field(default_factory=list)
    unclear: list[Guidance] | None = None  # The entries that a request to drop one could mean, if not just one.
    failed: bool = False


def learn_from(session: Session, message: Message, last: Answer | None) -> Taught:
    taught = Taught()
    try:
        for part in message.doing(Act.DROP):
            named = named_by(part, list(of_session(session)), last)
            if len(named) == 1 and part.confidence >= LASTING_CONFIDENCE:
                _drop(named, taught)
            else:
                taught.unclear = named
        for part in message.guidance:
            (_stop if part.act == Act.STOP else _learn)(session, part, taught)
    except Exception:
        logger.exception("Guidance could not be kept")
        taught.failed = True
    return taught


def _drop(entries: list[Guidance], taught: Taught) -> None:
    for entry in entries:
        drop(entry)
        taught.dropped.append(entry)


def _stop(session: Session, part: Part, taught: Taught) -> None:
    """It is an entry itself where no entry asked for that manner, or where answers would have it anyway."""
    _drop(stopped := stopped_by(part, list(of_session(session))), taught)
    if formats_in(part.text) or not stopped:
        _learn(session, replace(part, act=Act.PREFERENCE), taught)


def _learn(session: Session, part: Part, taught: Taught) -> None:
    entry, superseded = learn(session, part)
    taught.learned.append(entry)
    taught.superseded += superseded
    if _FOR_GOOD.search(entry.content):
        keep(entry)
        taught.kept.append(entry)
