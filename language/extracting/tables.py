"""Wording table cells and "Key: value" lines as sentences."""

import re
from collections.abc import Iterator

from language.extracting.triples import Triple
from language.extracting.units import CURRENCIES, PERCENT, UNITS
from language.extracting.values import Kind, values_in
from language.extracting.wordlist import wordlist

BLANKS = wordlist("- -- – — n/a na ? null nan") | {""}
ROW_COUNTERS = wordlist("# no no. nr row index") | {""}
KEY_COLUMNS = wordlist("field key attribute property item parameter setting term metric detail") | {""}
VALUE_COLUMNS = wordlist("value values detail details answer") | {""}
YEAR_COLUMNS = wordlist("year period date fy financial_year fiscal_year season") | {""}
REMARKS = wordlist("note notes comment comments remark remarks")
# Under one of these a cell is a name, even if it is an everyday word.
NAME_COLUMNS = wordlist(
    "name project company organisation organization person employee customer client supplier vendor"
)

_UNIT = re.compile(r"(.+?) ?[(\[](?:in )?([^()\[\]]{1,12})[)\]]")
_CURRENCY_CODE = re.compile(r"(.+?)(?: in)?[ _]([A-Z]{3})")
_PARTICIPLE = re.compile(
    r"(?:\w\w[^e\W]ed|\b(?:born|built|due|paid|bought|sold|sent|effective|ends|starts|expires))$", re.IGNORECASE
)
_QUESTION = re.compile(r"^(?:who|what|when|where|why|how)\b|\?$", re.IGNORECASE)
_PREPOSITION = re.compile(r"(?<!-)\b(?:by|in|on|at|to|for|from)$", re.IGNORECASE)


def is_key_value_table(columns: tuple[str, ...]) -> bool:
    return len(columns) == 2 and columns[0].lower() in KEY_COLUMNS and columns[1].lower() in VALUE_COLUMNS


def labelled_cells(columns: tuple[str, ...], cells: tuple[str, ...]) -> tuple[str, str, list[tuple[str, str]]]:
    """A row's label, the label's column, and the other cells with their columns."""
    pairs = list(zip([*columns, *[""] * (len(cells) - len(columns))], cells, strict=False))
    if len(pairs) > 2 and pairs[0][0].lower() in ROW_COUNTERS and pairs[0][1].isdigit():
        pairs = pairs[1:]
    pairs = [(column, cell) for column, cell in pairs if cell.lower() not in BLANKS]
    if not pairs:
        return "", "", []
    (column, label), *rest = pairs
    is_time = is_period(label) and (not label.isdigit() or column.lower() in YEAR_COLUMNS)
    if len(label.split()) == 1 and not is_time and (len(label) == 1 or re.search(r"\d", label)):
        noun = re.sub(r"[ _]?(?:\b(?:id|no\.?|number|ref|code|name|tag)|#|_id)$", "", column, flags=re.IGNORECASE)
        label = label if label.lower().startswith(noun.lower()) else f"{noun[:1].upper()}{noun[1:]} {label}"
    return label, column, rest


def is_period(text: str) -> bool:
    values = values_in(f"in {text}") if len(text) < 30 else []
    return len(values) == 1 and values[0].kind is Kind.DATE and values[0].text == text


def cell_sentences(
    label: str, cells: list[tuple[str, str]], topic: str, when: str = ""
) -> Iterator[tuple[str, Triple]]:
    """A year as a row's label or as a column is when something held, so then the topic is its owner."""
    for column, cell in cells:
        if is_period(label):
            yield worded(column, topic, cell, when=label)
        elif is_period(column):
            yield worded(label, topic, cell, when=column) if topic else worded("figure", label, cell, when=column)
        else:
            yield worded(column, label, cell, when)


def one_of_several(column: str, owner: str, cell: str) -> tuple[str, Triple]:
    """ "The item of Acme is A" and "The item of Acme is B" would clash."""
    text, triple = worded(column, owner, cell)
    return re.sub("^The ", "One ", text) if is_noun_phrase(column) else text, triple


def worded(attribute: str, owner: str, value: str, when: str = "") -> tuple[str, Triple]:
    with_unit = _UNIT.fullmatch(attribute) or _CURRENCY_CODE.fullmatch(attribute)
    if with_unit and with_unit[2].lower() in {*CURRENCIES, *PERCENT, *UNITS} and re.fullmatch(r"-?[\d.,]+", value):
        attribute, unit = with_unit.groups()
        value = unit + value if unit in "€$£¥" else f"{value}{'' if unit == '%' else ' '}{unit}"
    words = re.sub("^[Tt]he ", "", attribute).replace("_", " ").split() or ["value"]
    attribute = " ".join(word.lower() if word[1:] == word[1:].lower() else word for word in words)
    period = f" {'on' if any(day.day for v in values_in(when) for day in v.days) else 'in'} {when}" if when else ""
    if owner and attribute.partition(" (")[0] in REMARKS:
        text = f"{owner}{period}: {value}"
    elif owner and not is_noun_phrase(attribute):
        text = _with_verb(owner, attribute, value) + period
    else:
        text = f"The {attribute}{' of ' + owner if owner else ''}{period} is {value}"
    return text if text.endswith((".", "!")) else text + ".", Triple(owner, attribute + period, value)


def is_noun_phrase(label: str) -> bool:
    """Whether "the <label> of X" reads well, which it does not for "Founded" or "Led by"."""
    return not (_PARTICIPLE.search(label) or _PREPOSITION.search(label) or _QUESTION.search(label))


def _with_verb(owner: str, label: str, value: str) -> str:
    if not _PREPOSITION.search(label) or " " not in label or _QUESTION.search(label):
        return f"{owner}, {label}: {value}"
    return f"{owner} {label} {value}" if label.split()[0].endswith("s") else f"{owner} is {label} {value}"
