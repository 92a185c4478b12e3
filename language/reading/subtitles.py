"""WebVTT and SRT. Cues break wherever the screen is full, so they are joined into what each speaker said."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from language.errors import RefusalError
from language.reading.contents import Contents
from language.reading.layout import Layout
from language.reading.lines import Line
from language.reading.omissions import Omissions
from language.reading.text import decode, one_line

PAUSE_SECONDS, LONGEST_SPEECH = 2, 600

_TIME = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"\s*({_TIME}) *-?-> *({_TIME})")
_ASIDE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt|span)\b[^<>]{0,200}>|<[\d:.]{5,16}>|\{\\[^{}]{0,200}\}", re.I)
_SOUND = re.compile(r"\[[^\[\]]{1,100}\]|^\([^()]{1,100}\)$|\([A-Z ]{4,100}\)|[♪♫]+")
_TURN = re.compile(r">>+ ?|[-–—] ?(?=[^\W\d])")
_LABEL = re.compile(r"((?:[^\s:]{1,30} ){0,4}[^\s:]{1,30}): ")


@dataclass
class _Cue:
    start: float
    end: float
    lines: list[str]


@dataclass
class _Speech:
    speaker: str
    text: str
    end: float


def read(data: bytes) -> Contents:
    unread: list[str] = []
    omissions, layout = Omissions(), Layout()
    cues = list(_cues(decode(data, unread), omissions))
    if not cues:
        raise RefusalError("file", "The file has no subtitles: no line has times like 00:00:01,000 --> 00:00:03,200.")
    for speech in _speeches(cues, omissions):
        if speech.speaker:
            layout.message(speech.text, speech.speaker)
        else:
            layout.paragraph(speech.text)
    return Contents([layout.part()], unread + omissions.sentences())


def _cues(text: str, omissions: Omissions) -> Iterator[_Cue]:
    """People leave out the blank line between two cues, and put one inside a cue."""
    cue = None
    for is_filled, run in groupby(map(str.strip, text.split("\n")), bool):
        lines = list(run) if is_filled else []
        timings = [_TIMING.match(line) for line in lines]
        is_aside = bool(lines and _ASIDE.match(lines[0]) and not any(timings[:2]))
        for at, (line, timing) in enumerate(zip(lines, timings, strict=True)):
            if timing:
                yield from [cue] if cue else ()
                cue, is_aside = _Cue(_seconds(timing[1]), _seconds(timing[2]), []), False
            elif any(timings[at + 1 : at + 2]) and (not at or line.isdecimal()):
                continue  # The next cue's number or name.
            elif cue and not is_aside:
                cue.lines.append(line)
            elif not lines[0].startswith(("STYLE", "REGION")):
                omissions.add("What is noted outside the cues", line.removeprefix("WEBVTT").removeprefix("NOTE"))
    yield from [cue] if cue else ()


def _seconds(time: str) -> float:
    return sum(float(part) * 60**at for at, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def _speeches(cues: list[_Cue], omissions: Omissions) -> list[_Speech]:
    # Zoom and Meet begin each cue with its speaker's name. Elsewhere only a name in capitals is one.
    is_labelled = 2 * sum(bool(cue.lines and _LABEL.match(cue.lines[0])) for cue in cues) > max(len(cues), 2)
    # Automatic captions roll: each cue shows the last line of the one before again.
    rolls = any(re.search(r"<[\d:.]{5,16}><c", line) for cue in cues for line in cue.lines)
    speeches: list[_Speech] = []
    speaker = before = ""
    for cue in cues:
        for at, line in enumerate(cue.lines):
            for name, text, is_turn in _turns(line, omissions, is_labelled=is_labelled and not at):
                speaker = name or ("" if is_turn else speaker)
                if not text or (rolls and text == before):
                    continue
                before = text
                if speeches and not is_turn and _runs_on(speeches[-1], speaker, cue):
                    speeches[-1].text, speeches[-1].end = f"{speeches[-1].text} {text}", cue.end
                else:
                    speeches.append(_Speech(speaker, text, cue.end))
    return speeches


def _turns(line: str, omissions: Omissions, *, is_labelled: bool) -> Iterator[tuple[str, str, bool]]:
    """For each voice in a line: its name if that is given, its words, and whether a mark says that it is a new one."""
    pieces = ["", *_VOICE.split(line)]
    for name, marked in zip(pieces[::2], pieces[1::2], strict=True):
        text = one_line(html.unescape(_TAG.sub("", marked)))
        turn = _TURN.match(text)
        text = text[turn.end() :] if turn else text
        for sound in _SOUND.findall(text):
            omissions.add("What describes a sound", sound)
        text = one_line(_SOUND.sub("", text))
        if not name and (labelled := _LABEL.match(f"{text} ")) and (is_labelled or labelled[1].isupper()):
            name, text = labelled[1], text[labelled.end() :]
        yield one_line(html.unescape(name)), text, bool(turn)


def _runs_on(speech: _Speech, speaker: str, cue: _Cue) -> bool:
    is_long, has_paused = len(speech.text) > LONGEST_SPEECH, cue.start - speech.end >= PAUSE_SECONDS
    is_over = (is_long or has_paused) if Line(speech.text, 0).ends_sentence else is_long and has_paused
    return speaker == speech.speaker and not is_over and len(speech.text) < 2 * LONGEST_SPEECH
