"""Cells that hold a number, perhaps with a currency or a unit."""

import re

_PLAIN = str.maketrans("−０１２３４５６７８９．，", "-0123456789.,")
_AMOUNT = re.compile(
    r"(?P<before>[-+(]?(?:[A-Z]{0,2}[$€£¥₹] ?|[A-Z]{3} )?[-+(]?)(?P<digits>\d(?:[\d.,'’ ]*\d)?)"
    r"(?P<after>(?: ?[%$€£¥₹]| ?[A-Za-z]{1,3})?[-)]?)"
)
# Only a comma that cannot be grouping thousands, in the Western or the Indian way, proves a decimal comma.
_PROVES_COMMA = re.compile(r"\d+,(?:\d\d?|\d{4,})|(?:0|\d{4,}),\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+,\d+")
_PROVES_POINT = re.compile(r"\d+\.(?:\d\d?|\d{4,})|(?:0|\d{4,})\.\d+|\d{1,3}(?:[, '’]\d{3})+\.\d+|\d+(?:,\d{3}){2,}")
_WITH_COMMA = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,\d+)?")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Longer runs of spaced or dotted digits with no decimals are as often telephone numbers.
_GROUPED = re.compile(r"[1-9]\d?(?:[ '’]\d{3}){1,2}|[1-9]\d\d[ '’]\d{3}|[1-9]\d{0,2}(?:[ '’]\d{3})+\.\d+")
_DOTTED = re.compile(r"[1-9]\d?(?:\.\d{3}){2}")


def is_amount(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell))


def respell_numbers(header: str, cells: list[str], unread: list[str], *, foreign: bool) -> list[str]:
    """The column with English decimal points. `foreign` says that the file may well use decimal commas."""
    found = [_AMOUNT.fullmatch(cell.translate(_PLAIN)) for cell in cells]
    digits = [amount["digits"] for amount in found if amount]
    comma = any(_PROVES_COMMA.fullmatch(number) or _DOTTED.fullmatch(number) for number in digits)
    point = any(_PROVES_POINT.fullmatch(number) for number in digits)
    unclear = next(filter(_EITHER.fullmatch, digits), None)
    if unclear and comma == point and (comma or foreign):
        unread.append(
            f'In the column "{header}", {unclear} could have thousands or decimals, so such numbers are kept as typed. '
            "Write them with a decimal point and no thousands separator."
        )
    sums = sum(bool(amount) for amount in found) > 1
    return [
        _respelled(amount, decimal_comma=comma and not point, sums=sums) if amount else cell
        for cell, amount in zip(cells, found, strict=True)
    ]


def _respelled(amount: re.Match[str], *, decimal_comma: bool, sums: bool) -> str:
    before, digits, after = amount.groups()
    if _WITH_COMMA.fullmatch(digits) and (decimal_comma or _PROVES_COMMA.fullmatch(digits)):
        digits = digits.translate(str.maketrans(",. '’", ".,,,,"))
    elif _GROUPED.fullmatch(digits):
        digits = re.sub("[ '’]", ",", digits)
    # Accountants bracket a loss, or put its sign last. With no other amounts about, a bare (3) is a note.
    signed = sums or not (before + digits + after).strip("()-").isdecimal()
    if signed and "(" in before and after.endswith(")"):
        return f"-{before.replace('(', '')}{digits}{after[:-1]}"
    if signed and after.endswith("-"):
        return f"-{before}{digits}{after[:-1]}"
    return before + digits + after
