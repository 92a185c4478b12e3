"""What code can tell about a pair more surely than the model can: values, and names that only look alike."""

import math
import re
from dataclasses import replace

from language.engine.protocols import Statement
from language.extracting.names import ARTICLES, CONNECTORS, GENERIC_WORDS, acronym, are_namesakes, name_key
from language.extracting.prefixes import topic_of
from language.extracting.values import Agreement, Bound, compare_values, values_in
from language.judging.reasons import CHANGE_CUE, NEGATION, unshared_names
from language.words import terms

MOST_VALUES = 12
"""Aligning is quadratic, and the model reads no more than a few sentences anyway."""

SHARED_WORDS = 3

ROUGH_CONVERSION = 0.1
"""3 miles may well be called 5 km."""

_LABEL = re.compile(r"(^|: )(?:correction|actually)[:,]\s*(\S)", re.IGNORECASE)
_PLANNED = re.compile(r"\b(?:will|(?:is|are) to|due|plan(?:s|ned)?|expect(?:s|ed)?|scheduled|booked)\b", re.IGNORECASE)


def unlabelled(statement: Statement) -> Statement:
    """The claim without a "Correction:" or an "Actually," before it."""
    text = _LABEL.sub(lambda found: found[1] + found[2].upper(), statement.text, count=1)
    return replace(statement, text=text)


def say_the_same_of(a: Statement, b: Statement) -> bool:
    """Whether the two have one subject and one relation, and at most differ in its value."""
    first, second = ([*terms(each.subject), *terms(each.relation)] for each in (a, b))
    return bool(first) and first == second and bool(terms(a.relation) or not _keys(a))


def measure_different_things(a: Statement, b: Statement) -> bool:
    """Whether the two give different figures for two named subjects that have nothing to do with each other."""
    first, second = _keys(a), _keys(b)
    if name_key(a.subject) not in first or name_key(b.subject) not in second:
        return False
    words = [{*" ".join(keys).split(), *map(acronym, keys)} - GENERIC_WORDS - {""} for keys in (first, second)]
    unrelated = all(words) and not words[0] & words[1]
    return unrelated and compare_values(a.text, b.text).agreement is Agreement.DIFFERENT


def differ_only_by_topic(a: Statement, b: Statement) -> bool:
    """Whether a subject is only the topic that its document lent it, which may be a wrong guess, and the sentences
    themselves have much in common."""
    bare = [each.text.removeprefix(topic_of(each.text)) for each in (a, b)]
    is_lent = any(each.subject not in text for each, text in zip((a, b), bare, strict=True))
    return is_lent and sum(term.isalpha() for term in set(terms(bare[0])) & set(terms(bare[1]))) >= SHARED_WORDS


def give_figures_of_others(a: Statement, b: Statement) -> bool:
    """Whether they differ in a figure, where one has a named subject and the other is under a topic unknown to it."""
    for own, headed in ((a, b), (b, a)):
        subject, topic = _distinctive(own.subject, own), _distinctive(topic_of(headed.text), headed)
        if subject and topic and subject.isdisjoint(terms(headed.text)) and topic.isdisjoint(terms(own.text)):
            return compare_values(a.text, b.text).agreement is Agreement.DIFFERENT
    return False


def _distinctive(words: str, statement: Statement) -> set[str]:
    """Of the statement's names that stand among these words."""
    names = " ".join(name_key(name) for name in statement.entities if name in words)
    return set(terms(" ".join(set(names.split()) - GENERIC_WORDS - CONNECTORS)))


def bears_out(earlier: Statement, later: Statement) -> bool:
    """Whether a plan came true: the later has its verb and its figures, no new name, and no change or denial."""
    if not _PLANNED.search(earlier.text) or _PLANNED.search(later.text) or unshared_names(later, earlier):
        return False
    if CHANGE_CUE.search(later.text) or NEGATION.search(later.text):
        return False
    done = set(terms(later.relation))
    is_that_deed = bool(done) and done <= set(terms(earlier.text))
    return is_that_deed and compare_values(earlier.text, later.text).agreement is Agreement.EQUAL


def respelled(text: str, like: str) -> str:
    """`text`, with each value that `like` also gives written as it is there. The model cannot convert units."""
    theirs = values_in(like)[:MOST_VALUES]
    if not theirs:
        return text
    for mine in reversed(values_in(text)[:MOST_VALUES]):
        equal = [
            other.text
            for other in theirs
            if other.kind is mine.kind and compare_values(mine.text, other.text).agreement is Agreement.EQUAL
        ]
        if equal and mine.text not in equal:
            text = text[: mine.start] + equal[0] + text[mine.end :]
    return text


def differ_across_units(a: str, b: str) -> bool:
    """Whether the only values that disagree are one measurement in two units, such as 400 g and 2 kg."""
    comparison = compare_values(a, b)
    if len(comparison.only_a) != 1 or len(comparison.only_b) != 1:
        return False
    mine = next(value for value in values_in(a) if value.text in comparison.only_a)
    theirs = next(value for value in values_in(b) if value.text in comparison.only_b)
    return (
        mine.unit == theirs.unit
        and mine.written_unit != theirs.written_unit
        and mine.bound is theirs.bound is Bound.EXACT
        and not math.isclose(mine.amount, theirs.amount, rel_tol=ROUGH_CONVERSION)
    )


def may_merge(a: Statement, b: Statement) -> bool:
    """Merging keeps one wording, so the other must hold no value and no name of its own."""
    if compare_values(a.text, b.text).agreement not in (Agreement.ABSENT, Agreement.EQUAL):
        return False
    if a.relation == b.relation and a.subject != b.subject and name_key(a.subject) == name_key(b.object):
        return False  # "A supplies B" is not "B supplies A".
    first, second = _keys(a), _keys(b)
    namesakes = any(are_namesakes(x, y) for x in first - second for y in second - first)
    return not (namesakes or unshared_names(a, b) or unshared_names(b, a))


def are_about_namesakes(a: Statement, b: Statement) -> bool:
    """Whether the two say unrelated things of look-alikes, such as Kiln 14 and Kiln 15.

    Look-alikes can still be rivals for one place ("Room 4 hosts the exam", "Room 5 hosts the exam"), so a pair that
    shares a name or an object is left to the model.
    """
    # The article of "the fee for a perm" is no id, as that of "Block A" is.
    if not (
        a.subject and b.subject and are_namesakes(*(name_key(each.subject.replace(" a ", " ")) for each in (a, b)))
    ):
        return False
    mentioned = a.subject.casefold() in b.text.casefold() or b.subject.casefold() in a.text.casefold()
    return not (mentioned or _keys(a) & _keys(b) or _object_words(a) & _object_words(b))


def _keys(statement: Statement) -> set[str]:
    return {name_key(name) for name in statement.entities}


def _object_words(statement: Statement) -> set[str]:
    text = statement.object
    for value in reversed(values_in(text)):
        text = text[: value.start] + text[value.end :]
    return set(re.findall(r"\w{3,}", text.casefold())) - ARTICLES - CONNECTORS
