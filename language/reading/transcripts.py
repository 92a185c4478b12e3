"""The messages in a text that is a chat log, a pasted conversation with an assistant, or a dialogue."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from language.reading.lines import ASSISTANT, USER, Line, Voice
from language.reading.moments import CLOCK, DATE, FULL_DATE, WEEKDAY, dates_in, moments_of

LONGEST_HEAD, WORDS_OF_A_NAME, LONGEST_DAY_LINE = 120, 5, 120
ASSISTANTS = frozenset({ASSISTANT, "ai", "chatgpt", "gpt", "claude", "gemini", "copilot", "bot", "model", "system"})
USERS = frozenset({USER, "human", "you", "me"})

_STAMP = (
    rf"(?P<stamp>(?:(?:{DATE}|{WEEKDAY}|Today|Yesterday)(?:T|,? at |,? +| - ))?{CLOCK}(?:,? {DATE})?"
    rf"|{FULL_DATE},? \d\d?\.\d\d(?:\.\d\d)?)"
)
_NAME = r"(?P<name>[^\s:\[\]<>|*][^:\[\]<>|*]{0,49}?)"
_COLON = r"(?:\*\*)?:(?:\*\*)?(?:\s+|$)"
_OPEN = r"[\u200e\s]{0,8}(?:[-*] )?(?:\*\*)?"
# The first that fits a line is its head. The text follows on the same line, or in the last three on the next.
_STAMPED = [
    re.compile(_OPEN + pattern, re.IGNORECASE)
    for pattern in (
        rf"{_STAMP}\s+From\s+{_NAME}(?:\s+(?P<to>to\s+[^:]{{1,50}}?))?\s?{_COLON}",
        rf"[\[(]?{_STAMP}[\])]?\s+<[@+ ]?{_NAME}>\s",
        rf"[\[(]?{_STAMP}[\])]?(?:\s+[-–—|]\s+|:?\s+)(?:\*\*)?{_NAME}{_COLON}",
        rf"\[(?P<stamp>{DATE})\]\s+{_NAME}{_COLON}",
        rf"{_NAME}(?:\*\*)?(?:,? [\[(]|, | [-–—] ){_STAMP}[\])]?{_COLON}",
        rf"{_NAME}(?:\*\*)?,? [\[(]{_STAMP}[\])]$",
        rf"{_NAME}(?:\*\*| [-–—]|\*\* [-–—]) {_STAMP}$",
        rf"\[{_STAMP}\] {_NAME}$",
    )
]
_BARE = re.compile(rf"(?P<name>[^\W\d][^\d:,\[\]<>|*]{{0,49}}?)(?<![–—-]) +(?i:{_STAMP})(?:$|\s{{2,}}|: | - (?=\D))")
_STAMP_ALONE = re.compile(rf"{_OPEN}[\[(]?{_STAMP}[\])]?(?:\s+[-–—|]\s+|:?\s+)", re.IGNORECASE)
_HAS_DIGITS = re.compile(r"\d[:./\- ]\w|\w \d")
_LABELLED = re.compile(rf"(?:#{{1,6}} )?(?:\*\*)?{_NAME}(?: said)?{_COLON}")
_ROLE_HEADING = re.compile(r"(?:#{1,6} |\*\*)(?P<name>\w+)(?:\*\*)?$")
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|[Yy]our?)\b")
_DAY_LINE = re.compile(rf"\W*(?:{DATE}|{WEEKDAY})\W*", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")

# WhatsApp's own words. On an iPhone it marks them with U+200E, and on Android it leaves them with no sender.
_ANDROID = re.compile(rf"{FULL_DATE},? [^–-]{{4,14}} [–-] ", re.IGNORECASE)
_NOTICE = re.compile(
    r"\u200e.*|<[^<>@/]{1,60}>|null|This message was deleted\.?|You deleted this message\.?|.{1,100} \(file attached\)"
    r"|Missed (?:voice|video) call|Waiting for this message"
)
_EDITED = re.compile(r"\u200e?<This message was edited>$|\u200e<[^<>]{1,100}>$")
_ACT = re.compile(r'["“]| (?:changed|created|added|removed) ')


class _Head(NamedTuple):
    speaker: str
    stamp: str
    length: int
    is_notice: bool = False
    to: tuple[int, int] = (0, 0)  # Where it says whom the message is for.


def messages_in(lines: list[Line]) -> Iterator[Voice]:
    """Every line, in the voice of its message or in none."""
    heads = _stamped(lines) or _labelled(lines)
    times = dict(zip(heads, moments_of(list(_stamps(lines, heads))), strict=True))
    last, is_all_chat = max(heads, default=0), next((at for at, line in enumerate(lines) if line.text), 0) in heads
    voice, is_stamped = Voice(), False
    for at, line in enumerate(lines):
        if head := heads.get(at):
            yield voice
            yield Voice([line.until(head.to[1]).after(head.to[0])], head.speaker, times[at], is_frame=True)
            line, is_stamped = line.after(head.length), bool(head.stamp)
            is_notice = head.is_notice or (is_stamped and bool(_NOTICE.fullmatch(line.text)))
            voice = Voice([], head.speaker, times[at], is_message=True, is_frame=is_notice)
        elif voice.is_message and line.text and voice.speaker != ASSISTANT and not line.is_fenced:
            is_apart = not lines[at - 1].text and len(voice.lines) > 2 - bool(voice.lines[0].text)
            is_over = is_apart and (line.text.startswith("#") or (at > last and not is_all_chat))
            if is_over or ((is_stamped or voice.observed_at) and _DAY_LINE.fullmatch(line.text[:LONGEST_DAY_LINE])):
                yield voice
                voice = Voice()
            elif voice.is_frame:  # A picture's caption.
                yield voice
                voice = Voice([], voice.speaker, voice.observed_at, is_message=True)
        edited = voice.is_message and not voice.is_frame and _EDITED.search(line.text)
        voice.lines.append(line.until(edited.start()) if edited else line)
    yield voice


def _stamped(lines: list[Line]) -> dict[int, _Head]:
    heads, unnamed = {}, {}
    for at, line in enumerate(lines):
        opening = line.text[:LONGEST_HEAD]
        if line.is_fenced or not _HAS_DIGITS.search(opening):
            continue
        found = next((found for pattern in _STAMPED if (found := pattern.match(opening))), None)
        bare = None if _STAMP_ALONE.match(f"{opening} ") else _BARE.match(opening)
        if bare and (
            " " not in bare["name"].strip() or not bare["name"].split()[-1].isalpha() or bare["name"].istitle()
        ):
            found = bare
        is_android = bool(_ANDROID.match(opening))
        if found and _is_name(found["name"]) and not (is_android and _ACT.search(found["name"])):
            to = found.span("to") if found.groupdict().get("to") not in (None, "to Everyone") else (0, 0)
            heads[at] = _Head(_speaker(found["name"]), found["stamp"], found.end(), to=to)
        elif found := _STAMP_ALONE.match(opening):
            unnamed[at] = _Head("", found["stamp"], found.end() if is_android else 0, is_android)
    # A timetable has a time and a label too, but its times are round and its labels do not come back.
    is_log = (
        len({head.speaker for head in heads.values()}) <= 0.75 * len(heads)
        or any(lines[at].text.lstrip("\u200e").startswith("[") or _ANDROID.match(lines[at].text) for at in heads)
        or (len(heads) > 1 and any(re.search(r":\d[1-46-9]", head.stamp) for head in heads.values()))
    )
    if not heads or not is_log:
        return {}
    # Inside a dated message, a line that starts with a bare time is part of it.
    is_dated = sum(_is_dated(head.stamp) for head in heads.values()) > 0.8 * len(heads)
    every = sorted((heads | unnamed).items())
    return {at: head for at, head in every if not is_dated or _is_dated(head.stamp) or lines[at].text[0] == "["}


def _is_dated(stamp: str) -> bool:
    return any(dates_in(stamp.replace("T", " ") if stamp[0].isdigit() else stamp))


def _labelled(lines: list[Line]) -> dict[int, _Head]:
    heads = {
        at: _Head(found["name"].strip(), "", found.end())
        for at, line in enumerate(lines)
        if not line.is_fenced
        and (found := _LABELLED.match(line.text[:LONGEST_HEAD]) or _ROLE_HEADING.match(line.text[:LONGEST_HEAD]))
        and _is_name(found["name"])
    }
    turns = Counter(head.speaker for head in heads.values())
    names = {name.lower() for name in turns}
    # "Model:" and "System:" are also the labels of a form, and "Assistant:" may be a post.
    if names & USERS and names & (ASSISTANTS - {"model", "system"}):
        roles = dict.fromkeys(ASSISTANTS, ASSISTANT) | dict.fromkeys(USERS, USER)
        in_use = {name: roles[name.lower()] for name in turns if name.lower() in roles}
        return {at: head._replace(speaker=in_use[head.speaker]) for at, head in heads.items() if head.speaker in in_use}
    speaking = {head.speaker for at, head in heads.items() if _PERSONAL.search(lines[at].text, head.length)}
    regulars = {name for name, count in turns.items() if count > 1 and len(name) > 1}
    is_dialogue = (
        len(regulars) > 1
        and (len(speaking & regulars) > 1 or any(name.lower() == ASSISTANT for name in speaking & regulars))
        and 2 * sum(turns[name] for name in regulars) > sum(bool(line.text) for line in lines)
    )
    cast = regulars | speaking if is_dialogue else set()
    return {at: head._replace(speaker=_speaker(head.speaker)) for at, head in heads.items() if head.speaker in cast}


def _is_name(name: str) -> bool:
    return len(name.split()) <= WORDS_OF_A_NAME and not name.endswith(("http", "https"))


def _speaker(name: str) -> str:
    name = " ".join(re.sub("[\u200e\u200f\u202a-\u202e]", "", name).lstrip("~").split())
    return name.lower() if name.lower() in (ASSISTANT, USER) else name


def _stamps(lines: list[Line], heads: dict[int, _Head]) -> Iterator[tuple[str, datetime | None]]:
    """Each head's stamp, with the day that the log's title or a line of its own last named."""
    day, year, first = None, None, min(heads, default=0)
    for at, line in enumerate(lines if heads else ()):
        text = line.text[:LONGEST_DAY_LINE]
        if head := heads.get(at):
            has_date = bool(re.search(DATE, head.stamp, re.IGNORECASE))
            yield head.stamp, day or (year if has_date else None)
        elif at < first or _DAY_LINE.fullmatch(text) or text.startswith("#"):
            found = [each.readings for each in dates_in(text)]
            if len(found) == 1 and len(found[0]) == 1:
                (day,) = found[0]
            elif at > first and _DAY_LINE.fullmatch(text):
                day = moments_of([(text.strip("#-=*_[] "), day or year)])[0]
            if named := _YEAR.search(text):
                year = datetime(int(named[0]), 1, 1, tzinfo=UTC)
