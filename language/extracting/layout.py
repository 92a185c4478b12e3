"""Finding the headings, paragraphs, list items and table rows of plain text or Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.utils import parseaddr
from enum import Enum, auto
from itertools import groupby

from language.extracting.wordlist import any_of, wordlist


class Shape(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    ROW = auto()


@dataclass
class Block:
    shape: Shape
    start: int
    end: int
    level: int = 0  # A heading's depth.
    columns: tuple[str, ...] = ()  # A row's header.
    cells: tuple[str, ...] = ()


@dataclass
class Layout:
    blocks: list[Block] = field(default_factory=list)
    sender: str = ""


@dataclass(frozen=True)
class _Line:
    start: int
    text: str  # Without outer white space.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


MAIL_HEADERS = wordlist("from to cc bcc subject date sent reply-to attachments importance message-id")
SIGN_OFFS = wordlist(
    """regards best_regards kind_regards warm_regards best best_wishes all_the_best thanks many_thanks thank_you cheers
    sincerely yours yours_sincerely yours_faithfully yours_truly warmly talk_soon thanks_again --"""
)
# A line that ends in one of these goes on in the next.
UNFINISHED = wordlist("the a an of and or by with for from to at in on is are was were has have its their that as than")
NARROWEST_WRAP = 40
LONGEST_SIGNATURE, LONGEST_SIGN_OFF = 8, 10  # In lines, and in words.

_LINE = re.compile(r"([^\r\n\f\u2028\u2029]*)(?:\r\n|[\r\n\f\u2028\u2029]|\Z)")
_HEADING = re.compile(r"(#{1,6})\s+(?=\S)")
_BULLET = re.compile(r"(?:[-*+•◦▪–]|\d{1,3}[.)]|\d{1,2}(?:\.\d{1,2})+\.|\(?[a-z]\))\s+(?:\[[ xX]\]\s+)?(?=\S)")
_RULE = re.compile(r"[-=_* ]{3,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: ]+")
_HEADER = re.compile(rf"\**({any_of(MAIL_HEADERS)}):\**\s*", re.IGNORECASE)
_FIELD = re.compile(r"\**[A-Z][\w /&'()-]{0,40}\**:\**\s")
_HISTORY = re.compile(r"[-_ ]{0,40}(?:Original Message|Forwarded message|Begin forwarded message)[-_: ]*", re.I)
_ATTRIBUTION = re.compile(r"On (?=.{0,80}(?:\d|day\b)).{3,200}\bwrote:")
_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"!\[[^\[\]]*\]\([^()]*\)|\[\^?\d{1,3}\]|[\u200b\ufeff\0]|</?(?:b|i|u|em|strong|span)>", ""),
        (r"\[([^\[\]]+)\]\([^()]*\)", r"\1"),
        (r"<br ?/?>", " "),
        (r"(?<![\w*\\])(\*{1,3}|_{1,3})(?=[^\s*_])([^*_]*[^\s*_\\])\1(?![\w*])", r"\2"),
        (r"`([^`]+)`", r"\1"),
        (r"\\([|*_#\[\]<>.-])", r"\1"),
    )
]


def plain(text: str) -> str:
    """One line of text, without inline markup."""
    text = " ".join(text.encode(errors="replace").decode().split())
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def read_layout(text: str) -> Layout:
    lines = []
    for match in _LINE.finditer(text):
        trimmed = match[1].lstrip("\ufeff").lstrip()
        lines.append(_Line(match.end(1) - len(trimmed), trimmed.rstrip()))
    layout = Layout()
    fresh = _fresh_lines(lines[_read_mail_header(lines, layout) :])
    for filled, group in groupby(_without_signature(list(fresh), layout.sender), key=lambda line: bool(line.text)):
        if filled:
            layout.blocks += _blocks(list(group))
    return layout


def _header_at(lines: list[_Line], index: int) -> dict[str, _Line]:
    """The values of an email header that starts here. "From: Leeds", "To: York" alone is not one."""
    fields = {}
    for line in lines[index : index + len(MAIL_HEADERS)]:
        if not (match := _HEADER.match(line.text)):
            break
        fields[match[1].lower()] = _Line(line.start + match.end(), line.text[match.end() :])
    if "from" not in fields:
        return {}
    has_body = index + len(fields) + 1 < len(lines) and not lines[index + len(fields)].text
    return fields if "subject" in fields or "@" in fields["from"].text or (has_body and not index) else {}


def _read_mail_header(lines: list[_Line], layout: Layout) -> int:
    """Take the sender and the subject, and tell where the body starts."""
    first = next((index for index, line in enumerate(lines) if line.text), 0)
    fields = _header_at(lines, first)
    if not fields:
        return 0
    sender = plain(fields["from"].text[:200])
    name = sender.partition("<")[0].strip(' "') or parseaddr(sender)[1]
    surname, comma, given = name.partition(", ")
    layout.sender = f"{given} {surname}" if comma and " " not in surname else name.partition(",")[0]
    if subject := fields.get("subject"):
        layout.blocks.append(Block(Shape.HEADING, subject.start, subject.end))
    return first + len(fields)


def _fresh_lines(lines: list[_Line]) -> Iterator[_Line]:
    """The lines, with code and quoted history blanked or cut off."""
    fence, said, skip = "", False, -1
    for index, line in enumerate(lines):
        following = [later.text for later in lines[index + 1 : index + 5] if later.text]
        wrapped = bool(following) and following[0].endswith("wrote:") and not line.text.endswith((".", ":"))
        attribution = _ATTRIBUTION.fullmatch(f"{line.text} {following[0]}" if wrapped else line.text)
        if fence or line.text.startswith(("```", "~~~")):
            fence = line.text[:3] if not fence else "" if line.text.startswith(fence) else fence
        elif attribution:
            if not any(text.startswith(">") for text in following[:2]):
                return
            skip = index + wrapped  # The quote is marked, so replies may follow between its lines.
        elif _HISTORY.fullmatch(line.text) or (said and _header_at(lines, index)):
            return
        elif index != skip and not line.text.startswith(">"):
            said = said or not (_HEADING.match(line.text) or _HEADER.match(line.text) or not line.text)
            yield line
            continue
        yield _Line(line.start, "")


def _without_signature(lines: list[_Line], sender: str) -> list[_Line]:
    sign_offs = SIGN_OFFS | {sender.lower(), *sender.lower().split()[:1]} - {""}
    filled = [index for index, line in enumerate(lines) if line.text]
    for index in filled[1:][-LONGEST_SIGNATURE:]:
        if lines[index].text.lower().rstrip(",.!") in sign_offs or _signs(lines[index].text, sender):
            # A postscript is a sentence, and the lines of a signature are not.
            return lines[:index] + [line for line in lines[index:] if re.match(r"P\.?S\b|(\S+ ){3,}\S+\.$", line.text)]
    return lines


def _signs(line: str, sender: str) -> bool:
    """As in "Ada Okafor, CPA" or "With my best regards,"."""
    is_titled = " " in sender and line.startswith((f"{sender}, ", f"{sender} |")) and line[-1] not in ".!?"
    return len(line.split()) <= LONGEST_SIGN_OFF and (is_titled or bool(re.fullmatch(r"With [\w ]*regards,?", line)))


def _blocks(lines: list[_Line]) -> list[Block]:
    """The blocks in a run of lines with no blank one among them."""
    blocks: list[Block] = []
    columns: tuple[str, ...] = ()
    width = max(len(line.text) for line in lines) if any(line.text[-1] in ".!?" for line in lines) else 0
    previous = ""  # The line before, if this one may continue it.
    for index, line in enumerate(lines):
        text, following = line.text, lines[index + 1].text if index + 1 < len(lines) else ""
        if _TABLE_RULE.fullmatch(text) or _RULE.fullmatch(text):
            if previous and index == 1 and len(set(text)) == 1 and text[0] in "=-" and previous[-1] != ".":
                blocks[-1].shape, blocks[-1].level = Shape.HEADING, 1 if text[0] == "=" else 2
            previous = ""
        elif "|" in text and (_TABLE_RULE.fullmatch(following) or (not columns and text[0] == following[:1] == "|")):
            columns, previous = _cells(text), ""
        elif "|" in text and columns:
            blocks.append(Block(Shape.ROW, line.start, line.end, columns=columns, cells=_cells(text)))
        elif heading := _HEADING.match(text):
            blocks.append(Block(Shape.HEADING, line.start + heading.end(), line.end, len(heading[1])))
            previous = ""
        else:
            if bullet := _BULLET.match(text):
                blocks.append(Block(Shape.ITEM, line.start + bullet.end(), line.end))
            elif previous and _continues(previous, text, width):
                blocks[-1].end = line.end
            else:
                blocks.append(Block(Shape.PARAGRAPH, line.start, line.end))
            previous, columns = text, ()
    return blocks


def _cells(row: str) -> tuple[str, ...]:
    return tuple(plain(cell[:1000]) for cell in re.split(r"(?<!\\)\|", row.removeprefix("|").removesuffix("|")))


def _continues(previous: str, line: str, width: int) -> bool:
    """Whether the line break between the two is only a hard wrap."""
    first, last = line.split(maxsplit=1)[0], previous.rsplit(maxsplit=1)[-1]
    if last in UNFINISHED or last in ("Dr.", "Mr.", "Mrs.", "Ms."):
        return True
    if _FIELD.match(line) or last[-1] in ".!?:。":
        return False
    if width >= NARROWEST_WRAP and len(previous) + len(first) >= 0.85 * width:
        return not _FIELD.match(previous) or len(previous) >= 60 or first.islower()
    if last[-1] == ",":
        return len(previous.split()) > 3  # A greeting is shorter.
    return first[0].islower() and first not in ("i", "im", "i'm", "my") and (bool(width) or not previous[0].islower())
