"""A page's characters as a person sees them. A PDF says only where each is drawn."""

from collections import defaultdict
from itertools import groupby, product
from typing import Any

from language.reading.omissions import STRUCK, Omissions
from language.reading.raised import raised

Drawn = dict[str, Any]

# As shares of the font size.
_OVERPRINT = 0.12
_RISE, _SUPERSCRIPT_GAP = 0.2, 0.35
_STRIKE_BAND = (0.3, 0.65)
_THICKEST_STRIKE = 2  # In points.


def as_seen(chars: list[Drawn], strokes: list[Drawn], omissions: Omissions) -> list[Drawn]:
    return _with_superscripts(_unstruck(_printed_once(chars), strokes, omissions))


def _printed_once(chars: list[Drawn]) -> list[Drawn]:
    """Bold is often faked by printing twice, a hair apart. pdfplumber's own remedy takes quadratic time."""
    placed: dict[tuple[str, int, int], Drawn] = {}
    kept = []
    for char in chars:
        reach = max(_OVERPRINT * char["size"], 0.1)
        text, across, down = char["text"], int(char["x0"] // reach), int(char["top"] // reach)
        for right, lower in product((0, -1, 1), repeat=2):
            first = placed.get((text, across + right, down + lower))
            if first and max(abs(first["x0"] - char["x0"]), abs(first["top"] - char["top"])) <= reach:
                first["overprinted"] = True
                break
        else:
            placed[text, across, down] = char
            kept.append(char)
    return kept


def _unstruck(chars: list[Drawn], strokes: list[Drawn], omissions: Omissions) -> list[Drawn]:
    by_height: defaultdict[int, list[Drawn]] = defaultdict(list)
    for stroke in strokes:
        if stroke["height"] <= _THICKEST_STRIKE < stroke["width"]:
            by_height[round((stroke["top"] + stroke["bottom"]) / 2)].append(stroke)

    def through(char: Drawn) -> Drawn | None:
        low, high = (round(char["top"] + share * char["height"]) for share in _STRIKE_BAND)
        near = (stroke for height in range(low, min(high, low + 50) + 1) for stroke in by_height.get(height, ()))
        return next((stroke for stroke in near if stroke["x0"] <= (char["x0"] + char["x1"]) / 2 <= stroke["x1"]), None)

    kept: list[Drawn] = []
    for line, members in groupby(chars, through) if by_height else [(None, iter(chars))]:
        run = list(members)
        # A rule that merely crosses some text runs on past it.
        if line and line["width"] < run[-1]["x1"] - run[0]["x0"] + run[0]["size"]:
            omissions.add(STRUCK, "".join(char["text"] for char in run))
        else:
            kept += run
    return kept


def _with_superscripts(chars: list[Drawn]) -> list[Drawn]:
    seen: list[Drawn] = []
    for char in chars:
        rise = _rise(char, seen[-1]) if seen else 0
        if rise > _RISE or (rise < 0 and char["size"] < seen[-1]["size"]):
            # Put on the line, it stays in its word, and is what the next is measured against.
            line = {side: seen[-1][side] for side in ("top", "bottom", "doctop", "height", "size")}
            seen.append(char | line | {"text": raised(char["text"]) if rise > 0 else char["text"]})
        else:
            seen.append(char)
    return seen


def _rise(char: Drawn, before: Drawn) -> float:
    """How far it stands above the character that it is joined to, as a share of that one's size."""
    size, rise = before["size"], before["bottom"] - char["bottom"]
    is_joined = abs(char["x0"] - before["x1"]) < _SUPERSCRIPT_GAP * size and abs(rise) < 0.9 * size
    return rise / size if char["upright"] and is_joined and char["size"] <= size + 0.01 else 0
