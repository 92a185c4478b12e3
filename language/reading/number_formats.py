"""Show a spreadsheet's value as its number format does."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

from language.reading.dates import MONTHS, spell, spell_clock, spell_moment

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|[0#?.,]*[0#?][0#?.,]*|.', re.IGNORECASE)
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_DIGITS = re.compile(r"[.,]*[0#?]")
_EASTERN = re.compile(r"g+e+(?![a-z])|aaa|^e+$", re.IGNORECASE)
_HALF_DAY = re.compile(r"am/pm|a/p")
_UNSIGNED = str.maketrans("", "", "+-−–()<>▲△▼▽↑↓")


def display(value: object, code: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, code)
    if isinstance(value, datetime):
        return _moment(value, _LITERAL.sub("", code).lower())
    if isinstance(value, date):
        return spell(value)
    if isinstance(value, time):
        return spell_clock(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    return "" if value is None else str(value)


def counts_days(code: str) -> bool:
    """Whether it shows a year of an era, or a day of the week, as East Asian formats do."""
    return bool(_EASTERN.search(_LITERAL.sub("", code)))


def _moment(value: datetime, code: str) -> str:
    code = _HALF_DAY.sub("", code.partition(";")[0])
    has_day = "d" in code or "aaa" in code
    if not has_day and re.search("[yegr]|bb", code) and "h" not in code:
        return f"{MONTHS[value.month - 1]} {value.year}" if "m" in code else str(value.year)
    if "h" in code and not has_day:
        return spell_clock(value.time())
    return spell_moment(value) if "h" in code else spell(value)


def _number(value: float, code: str) -> str:
    """A loss always has a minus, where its format marks it only with a colour, brackets or a symbol."""
    # Spreadsheets show 15 digits, which hides the noise of binary fractions.
    number = Decimal(f"{value:.15g}")
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if any(token.startswith(("[<", "[>", "[=")) for section in sections for token in section):
        return f"{number:f}"
    gain, loss, nothing = (*sections, [], [])[:3]
    size = abs(number)
    if number > 0:
        return _shown(size, gain)
    own = loss if number else nothing
    # Words of its own, as in "Free" or "120 Dr", say what the sign means.
    if (words := _words(own)) and words != _words(gain):
        return _shown(size, own)
    shown = _shown(size, own if number and _slots(own) else gain).translate(_UNSIGNED).strip()
    return f"-{shown}" if number and re.search("[1-9]", shown) else shown


def _slots(tokens: list[str]) -> list[str]:
    return [token for token in tokens if _DIGITS.match(token) or token.lower() == "general"]


def _words(tokens: list[str]) -> str:
    slots = _slots(tokens)
    return "".join(filter(str.isalpha, "".join(_literal(token) for token in tokens if token not in slots)))


def _shown(size: Decimal, tokens: list[str]) -> str:
    slots = _slots(tokens)
    # Fractions, exponents and masks are left out: the plain value is never wrong.
    if len(slots) > 1 or not (slots or _words(tokens)):
        return f"{size:f}"
    size *= 100 if "%" in tokens else 1
    return "".join(_digits(size, token) if token in slots else _literal(token) for token in tokens).strip()


def _digits(size: Decimal, slot: str) -> str:
    if slot.lower() == "general":
        return f"{size:f}"
    whole, _, decimals = slot.rstrip(",").partition(".")
    size /= 1000 ** (len(slot) - len(slot.rstrip(",")))
    with localcontext(rounding=ROUND_HALF_UP):
        units, _, fraction = f"{size:{',' if ',' in whole else ''}.{len(decimals)}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    return units.zfill(whole.count("0")) + (f".{fraction}" if fraction else "")


def _literal(token: str) -> str:
    if token.startswith("[$"):
        currency = token[2:-1].partition("-")[0]
        return f" {currency} " if currency.isalpha() else currency
    if token[0] in "[_*":
        return ""
    return token.strip('"').removeprefix("\\")
