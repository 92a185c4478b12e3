"""What programs leave in the cells of their exports."""

import re
from html import unescape

from language.reading.text import join_lines, one_line

_NO_VALUE = re.compile(r"#¡?¿?[A-ZÀ-ÞА-Я_]+(?:/0)?[!?]|#N/?[ADV]|#{3,}|Err:\d{3}|NULL|NaN|\\N")
_DASHES = re.compile(r"[-–—]+")
_ENTITY = re.compile(r"&#?\w{2,8};")
_LINE_TAG = re.compile(r"<br ?/?>|</(?:p|div|li)>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:p|div|ul|ol|li|a|b|i|u|em|strong|span)(?: [^<>]*=[^<>]*)?>", re.IGNORECASE)


def is_error(cell: str) -> bool:
    """#DIV/0! in any language, or a database's mark for a missing value."""
    return bool(_NO_VALUE.fullmatch(cell))


def plain(cell: str) -> str:
    """On one line, with no HTML. A dash stands for an empty cell."""
    if "</" in cell or _LINE_TAG.search(cell):
        cell = join_lines(_TAG.sub("", _LINE_TAG.sub("\n", cell)).split("\n"))
    cell = one_line(_ENTITY.sub(lambda entity: unescape(entity[0]), cell))
    return "" if _DASHES.fullmatch(cell) else cell
