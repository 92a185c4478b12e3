"""Show a spreadsheet's value as its number format does."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

from language.reading.dates import MONTHS, spell, spell_clock, spell_moment

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|[0#?.,]*[0#?][0#?.,]*|.', re.IGNORECASE)
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_DIGITS = re.compile(r"[.,]*[0#?]")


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


def _moment(value: datetime, code: str) -> str:
    if "y" in code and "d" not in code:
        return f"{MONTHS[value.month - 1]} {value.year}" if "m" in code else str(value.year)
    if "h" in code and "d" not in code:
        return spell_clock(value.time())
    return spell_moment(value) if "h" in code else spell(value)


def _number(value: float, code: str) -> str:
    """The first section of the format serves for every sign, so that a loss always has a minus, not a colour."""
    # Spreadsheets show 15 digits, which hides the noise of binary fractions.
    number = Decimal(f"{value:.15g}")
    tokens = _TOKEN.findall(code)
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    slots = [token for token in tokens if _DIGITS.match(token) or token.lower() == "general"]
    # Fractions, exponents, masks and conditions are left out: the plain value is never wrong.
    if len(slots) != 1 or any(token.startswith(("[<", "[>", "[=")) for token in tokens):
        return f"{number:f}"
    size = abs(number) * (100 if "%" in tokens else 1)
    shown = "".join(_digits(size, token) if token == slots[0] else _literal(token) for token in tokens).strip()
    return f"-{shown}" if number < 0 and re.search("[1-9]", shown) else shown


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
