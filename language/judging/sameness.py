"""Whether two statements may become one fact. An update to either would then retire both, so code is strict here."""

import re

from language.engine.protocols import Statement
from language.extracting.names import are_namesakes, name_key
from language.extracting.values import Agreement, compare_values
from language.words import terms


def are_about_one_thing(a: Statement, b: Statement) -> bool:
    """As far as their surroundings tell. "Closed on Mondays" under two branches' headings is two facts."""
    one, other = a.surroundings, b.surroundings
    if one.header and other.header:
        return _words(*one.labels) == _words(*other.labels)
    names_its_subject = bool(a.entities and a.subject) and a.entities[0] in a.subject
    if names_its_subject or not (one.headings and other.headings):
        return True
    return _words(one.headings[0], one.headings[-1]) == _words(other.headings[0], other.headings[-1])


def may_merge(a: Statement, b: Statement) -> bool:
    """Merging keeps one wording, so the other must hold no value and no name of its own."""
    if compare_values(a.text, b.text).agreement not in (Agreement.ABSENT, Agreement.EQUAL):
        return False
    if a.relation == b.relation and a.subject != b.subject and name_key(a.subject) == name_key(b.object):
        return False  # "A supplies B" is not "B supplies A".
    first, second = ({name_key(name) for name in each.entities} for each in (a, b))
    namesakes = any(are_namesakes(x, y) for x in first - second for y in second - first)
    return are_about_one_thing(a, b) and not (namesakes or unshared_names(a, b) or unshared_names(b, a))


def unshared_names(statement: Statement, other: Statement) -> list[str]:
    """The entities of `statement` that `other` does not mention, in full or by a part of the name."""
    words = set(re.findall(r"\w+", other.text.casefold()))
    keys = [set(name_key(name).split()) for name in other.entities]
    return [
        name
        for name in statement.entities
        if not (mine := set(name_key(name).split())) <= words and not any(mine <= key or key <= mine for key in keys)
    ]


def offers_a_value(later: Statement, earlier: Statement) -> bool:
    """Whether it has a figure or a name to put in place of the earlier one's, and does not merely take that back."""
    return bool(compare_values(earlier.text, later.text).only_b or unshared_names(later, earlier))


def _words(*labels: str) -> set[str]:
    return set(terms(" ".join(labels)))
