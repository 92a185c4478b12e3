"""Directives: the parts of an instruction that the local engine can act on."""

from collections.abc import Iterable

from memory.access.visibility import Visible
from memory.models import State
from memory.search.cache import index_of
from sessions_app.guidance.exclusions import Exclusion, exclusions_in
from sessions_app.guidance.formats import Layout, Length, formats_in, other_writing_in
from sessions_app.guidance.orders import Alphabetical, Order, orders_in
from sessions_app.guidance.subjects import Subject, Vocabulary
from sessions_app.names import known_names

Directive = Layout | Length | Order | Alphabetical | Exclusion


def vocabulary_of(visible: Visible, instructions: Iterable[str]) -> Vocabulary:
    def has_fact_with(terms: frozenset[str]) -> bool:
        with index_of(visible.dataset, visible.end_user_id) as index:
            return bool(index.with_all(set(terms), (State.ALIVE,)))

    return Vocabulary(known_names(visible, " ".join(instructions)), has_fact_with)


def directives_in(instruction: str, vocabulary: Vocabulary, *, passing: bool = False) -> list[Directive]:
    orders = orders_in(instruction, vocabulary)
    # "Don't list Oslo before Lyon" leaves nothing out.
    is_order = any(isinstance(each, Order) and each.earlier and each.later for each in orders)
    is_elsewhere = bool(other_writing_in(instruction))
    exclusions = [] if is_order or is_elsewhere else exclusions_in(instruction, vocabulary, passing=passing)
    return [*formats_in(instruction), *orders, *exclusions]


def any_clash(new: Iterable[Directive], old: Iterable[Directive]) -> bool:
    old = list(old)
    return any(_clash(a, b) for a in new for b in old)


def _clash(new: Directive, old: Directive) -> bool:
    match new, old:
        case Layout(), Layout():
            return new.style != old.style or new.count not in (None, old.count)
        case Length(), Length():
            return new != old
        case Exclusion(), Exclusion():
            return new.lifted != old.lifted and new.subject.is_same_as(old.subject)
        case Order(), Order():
            return _is_reversal(new, old)
    return False


def _is_reversal(new: Order, old: Order) -> bool:
    """The same pair the other way round, or another claim to the first or the last place."""
    if any(a is None and b is None for a, b in ((new.earlier, old.earlier), (new.later, old.later))):
        return not (_same(new.earlier, old.earlier) and _same(new.later, old.later))
    crossed = [(new.earlier, old.later), (new.later, old.earlier)]
    named = [(a, b) for a, b in crossed if a and b]
    return bool(named) and all(_same(a, b) for a, b in named)


def _same(a: Subject | None, b: Subject | None) -> bool:
    return a.is_same_as(b) if a and b else a is b
