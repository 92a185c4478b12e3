"""Telling, without a model, which neighbours of a statement are about other things altogether.

The rows of a table and the lines of a register are worded alike, so they are each other's nearest neighbours, and
would take most of the judge's time."""

from collections.abc import Callable, Container, Iterator, Sequence

from language.engine.protocols import Statement
from language.extracting.names import CONNECTORS, GENERIC_WORDS, acronym, name_key
from language.words import terms
from memory.models import Claim


def worth_judging(
    claim: Claim, neighbours: Sequence[Claim], unify: Callable[[Statement], Statement], calm: Container[int]
) -> Iterator[Claim]:
    """Of neighbours that say one thing of different strangers, the first stands for all. If the claim says just that,
    and it is already believed of two of them without dispute, it holds of many, and none is a rival."""
    statement = unify(claim.statement)
    others = {neighbour: unify(neighbour.statement) for neighbour in neighbours}
    strangers = {neighbour: _predicate(other) for neighbour, other in others.items() if _is_stranger(other, statement)}
    own = _predicate(statement) if statement.entities else None
    holders = {others[each].entities[0] for each, said in strangers.items() if said == own and each.pk in calm}
    covered = {own} if len(holders) > 1 else set()
    for neighbour, other in others.items():
        if neighbour in strangers:
            if strangers[neighbour] in covered or are_unrelated(statement, other):
                continue
            covered.add(strangers[neighbour])
        yield neighbour


def are_unrelated(a: Statement, b: Statement) -> bool:
    """Neither names the other's subject, and they are not rivals for one place either, as two leaders would be."""
    if not (_is_stranger(a, b) and _is_stranger(b, a)):
        return False
    if len(a.entities) > 1 and len(b.entities) > 1:
        return not any(_is_named(name, other) for one, other in ((a, b), (b, a)) for name in one.entities)
    has_one_frame = bool(a.relation) and terms(a.relation) == terms(b.relation)
    return has_one_frame and bool(a.object and b.object) and _differ_outright(a.object, b.object)


def _differ_outright(a: str, b: str) -> bool:
    """ "The project" and "the team" may be one thing. "Rugby" and "chess" are two."""
    first, second = (set(terms(text)) for text in (a, b))
    return bool(first - second and second - first) and not any(_points_back(text) for text in (a, b))


def _points_back(text: str) -> bool:
    words = text.lower().split()
    return words[0] in ("the", "our", "this", "that", "it") and "of" not in words


def _is_stranger(one: Statement, other: Statement) -> bool:
    """Whether `one` is about something with a name, of which `other` says nothing."""
    if not (one.english and one.entities):
        return False
    # In "The captain is Ines", the name is only the value.
    is_subject = not _distinctive(one.entities[0]).isdisjoint(terms(one.subject))
    return is_subject and not _is_named(one.entities[0], other)


def _is_named(name: str, statement: Statement) -> bool:
    keys = {name_key(each) for each in statement.entities}
    is_abbreviated = acronym(name) in keys or name_key(name) in map(acronym, statement.entities)
    return is_abbreviated or not _distinctive(name).isdisjoint(terms(statement.text))


def _distinctive(name: str) -> set[str]:
    words = [word for word in name_key(name).split() if word not in GENERIC_WORDS | CONNECTORS]
    return set(terms(" ".join(words) or name))


def _predicate(statement: Statement) -> tuple[str, ...]:
    own = terms(statement.entities[0])
    return tuple(term for term in terms(statement.text) if term not in own)
