"""What a text quotes or forwards, each stretch with its own speaker and date, or with none."""

import re
from collections.abc import Iterator
from dataclasses import replace
from email.utils import parseaddr
from itertools import takewhile

from quotequail import unwrap

from language.reading.lines import ASSISTANT, Line, Voice
from language.reading.moments import CLOCK, DATE, moment_of

LONGEST_ATTRIBUTION, MOST_HEADER_LINES, DEEPEST = 300, 30, 50

_MARKS = re.compile(r"[ \t]{0,8}>(?![\d=])(?: ?>)* ?")
_CALLOUT = re.compile(r"\[![\w-]{1,30}\][+-]?\s*")
_HEADER = re.compile(r"\*{0,2}([^\W\d][\w -]{0,19}?) ?\*{0,2}:\*{0,2}(?:\s+|$)")
_WHEN = re.compile(rf"{DATE}(?:,? (?:at )?{CLOCK})?,?", re.IGNORECASE)
_NAME_WROTE = re.compile(r"(?!On )((?:[\w.'’-]+ ){1,4})(?:<\S+> )?(?:wrote|writes|said):")
_INVERTED = re.compile(r"([\w'’-]+), (?!(?:Inc|Ltd|LLC|Jr|Sr|PhD|MD)\b)([\w'’-]+(?: \w\.?)?)")


def name_in(sender: str) -> str:
    """Company directories write "Okafor, Ada", where the text says "Ada Okafor"."""
    sender = sender[:LONGEST_ATTRIBUTION]
    name = re.split(r"<|\[mailto:|\(\S+@", sender)[0].strip(" \"'*") or parseaddr(sender)[1]
    inverted = _INVERTED.fullmatch(name)
    return f"{inverted[2]} {inverted[1]}" if inverted else name


def voices_in(voice: Voice, *, opens_text: bool) -> Iterator[Voice]:
    """`voice`, parted where another takes over. Headers that open a text are its own, and quote nobody."""
    if voice.is_frame:
        yield voice
        return
    depths, lines = _unmarked(voice.lines)
    speaking = {0: replace(voice, lines=[])}  # At each depth of quotation marks.
    current, depth, at = replace(voice, lines=[]), 0, 0
    while at < len(lines):
        if lines[at].text and depths[at] != depth:
            yield current
            # An answer between two quotations leaves their speaker as it was. Words that lead in to one do not.
            if (
                depths[at] > depth
                and next((each.text for each in reversed(current.lines) if each.text), "")[-1:] == ":"
            ):
                speaking = {level: each for level, each in speaking.items() if level <= depth}
            depth = depths[at]
            if callout := _CALLOUT.match(lines[at].text):  # The writer's own words, in a box.
                speaking[depth] = current
                lines[at] = lines[at].after(callout.end())
                yield replace(speaking[depth], lines=[lines[at]], is_frame=True)
                lines[at] = lines[at].until(0)
            current = replace(speaking.setdefault(depth, _quoted(voice, {})), lines=[])
        run = range(at, min(at + MOST_HEADER_LINES, len(lines)))
        count, headers = _introduction(lines, depths, run) if _may_introduce(lines[at]) else (0, {})
        if not count:
            opens_text = opens_text and (not lines[at].text or _is_banner(lines[at]))
            current.lines.append(lines[at])
            at += 1
            continue
        yield current
        below = next((depths[each] for each in run[count:] if lines[each].text), depth)
        quoted = _quoted(voice, headers)
        if opens_text and not depth and headers["type"] == "headers":
            quoted.is_quoted = False
        yield replace(quoted, lines=lines[at : at + count], is_frame=True, subject=headers.get("subject", ""))
        speaking = {level: each for level, each in speaking.items() if level <= depth} | {max(depth, below): quoted}
        current, at, opens_text = replace(speaking[depth], lines=[]), at + count, False
    yield current


def _unmarked(lines: list[Line]) -> tuple[list[int], list[Line]]:
    depths, bare = list[int](), list[Line]()
    for line in lines:
        marks = None if line.is_fenced else _MARKS.match(line.text)
        depth = min(marks[0].count(">"), DEEPEST) if marks else 0
        # Wrapping a quoted line again leaves its last words with no mark.
        if not marks and bare and len(bare[-1].text) > 55 and not bare[-1].ends_sentence and line.text[:1].islower():
            depth = depths[-1]
        depths.append(depth)
        bare.append(line.after(marks.end()) if marks else line)
    return depths, bare


def _quoted(outer: Voice, headers: dict[str, str]) -> Voice:
    if outer.speaker == ASSISTANT:  # Whomever it quotes, it is no evidence.
        return replace(outer, lines=[])
    return Voice([], name_in(headers.get("from", "")), moment_of(headers.get("date", "")), is_quoted=True)


def _is_banner(line: Line) -> bool:
    """Such as MEMORANDUM, above the headers."""
    return line.text.isupper() or line.text.startswith("# ") or not line.has_words


def _may_introduce(line: Line) -> bool:
    text = line.text
    return not line.is_fenced and len(text) <= LONGEST_ATTRIBUTION and (":" in text or text.lstrip().startswith("---"))


def _introduction(lines: list[Line], depths: list[int], run: range) -> tuple[int, dict[str, str]]:
    """How many lines introduce another message, and what they say of it."""
    level = takewhile(lambda at: depths[at] == depths[run[0]] or not lines[at].text, run)
    texts = [lines[at].text.strip()[:LONGEST_ATTRIBUTION] for at in level]
    if _HEADER.match(texts[0]) and not texts[0].endswith(":"):
        return _headers(texts)
    for count in (1, 2):  # A long attribution is wrapped.
        line = " ".join(texts[:count]).replace("< ", "<")
        found = unwrap(f"{line}\n> .") if line.endswith((":", "-")) else None
        named = _NAME_WROTE.fullmatch(line)
        leads_in = depths[run[0]] > 0 or _is_marked(lines, depths, run[count - 1 :])
        if named and named[1].istitle() and not _WHEN.search(line) and leads_in:
            return count, {"type": "reply", "from": named[1]}
        if not found or "text_top" in found or found["type"] == "quote":
            continue
        if found["type"] == "forward":
            gap = len(list(takewhile(lambda text: not text, texts[count:])))
            length, headers = _headers(texts[count + gap :], is_announced=True)
            return count + (gap + length if length else 0), headers | {"type": "forward"}
        # "On Monday the landlord wrote:" is a sentence of the writer's, and says nothing of what follows the quote.
        is_marked = _is_marked(lines, depths, run[count - 1 :])
        if line.startswith("On ") and (when := _WHEN.search(line)):  # The library expects a comma after the time.
            found |= {"date": when[0], "from": line[when.end() :].removesuffix("wrote:").strip()}
        if "from" in found and ("@" in line or re.search(CLOCK, line) or (is_marked and moment_of(line))):
            return count, found
    return 0, {}


def _is_marked(lines: list[Line], depths: list[int], run: range) -> bool:
    """Whether what follows the first line is set deeper."""
    return next((depths[at] > depths[run[0]] for at in run[1:] if lines[at].text), False)


def _headers(texts: list[str], *, is_announced: bool = False) -> tuple[int, dict[str, str]]:
    headers: dict[str, str] = {}
    count = 0
    for at, text in enumerate(texts):
        header = _HEADER.match(text)
        # The library knows the headers' names in many languages, but answers only where it sees two.
        known = (unwrap(f"{header[1]}: x\nBcc: y\nCc: y") or {}) if header else {}
        name = next((name for name, value in known.items() if value == "x"), None)
        if header and header[1].lower() in ("re", "cc", "bcc", "importance", "attachments"):
            name = "subject" if header[1].lower() == "re" else header[1].lower()
        if header and name and name not in headers:
            headers[name], count = text[header.end() :], at + 1
        elif text and count == at and at and "@" in text and texts[at - 1].endswith((",", ";", "<")):
            count = at + 1
        elif text:
            break
    # "From: London", "To: Paris" and a date are a journey.
    is_mail = len(headers) > 1 and (
        "@" in headers.get("from", "")
        or {"date", "subject"} <= set(headers)
        or any(text.lstrip("*").startswith("Sent") for text in texts[:count])
    )
    return (count, headers | {"type": "headers"}) if "from" in headers and (is_mail or is_announced) else (0, {})
