"""Counting or listing a table's rows or a list's items. A search finds some of them, so the rest are fetched."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from language.answering.question import Question
from language.words import terms
from memory.models import Claim, Passage
from memory.recalling.reply import Point, Reply
from memory.recalling.retrieve import Hit
from memory.recalling.second_look import beside
from memory.recalling.view import View
from memory.shapes import FactOut

HITS_TRIED, MOST_NAMED = 6, 50
# So many of a question's words may be unaccounted for: "staff" and "work" in "Which staff work in Finance?".
LOOSE_WORDS, LOOSE_SHARE = 2, 1 / 3
LISTED = (Passage.Kind.CELL, Passage.Kind.ITEM)


@dataclass(frozen=True)
class _Entry:
    name: str
    facts: tuple[int, ...]


def whole_listing(view: View, question: Question, hits: Sequence[Hit]) -> Reply | None:
    """None unless the question's words say just which entries are wanted."""
    if question.is_negated:
        return None
    found = [hit.fact for hit in hits[:HITS_TRIED]]
    opened = beside(view, found[0], [1]) if found else []  # The best hit may be the sentence that opens a list.
    tried: dict[object, Claim] = {}
    for claim in view.claims([*opened, *found]).values():
        tried.setdefault((claim.document_id, claim.passage.kind, *claim.passage.headings), claim)
    for claim in (each for each in tried.values() if each.passage.kind in LISTED):
        entries, scanned = _rows(question, claim) if claim.passage.header else _items(question, claim)
        if entries:
            return _reply(view, question, entries, scanned, claim.document.label)
    return None


def partly_read(view: View, facts: Iterable[FactOut], read: Iterable[FactOut]) -> list[str]:
    """The sources with a list or a column that these facts are in, and that was not read to its end."""
    ids, sources = [fact.id for fact in read], []
    for claim in (claim for claim in view.claims(facts).values() if claim.passage.kind in LISTED):
        alike = {"passage__kind": claim.passage.kind, "passage__header": claim.passage.header}
        unread = Claim.objects.filter(document=claim.document_id, **alike).exclude(fact__in=ids)
        if claim.passage.headings in unread.values_list("passage__headings", flat=True):
            sources.append(claim.document.label)
    return list(dict.fromkeys(sources))


def _rows(question: Question, claim: Claim) -> tuple[list[_Entry], list[int | None]]:
    """The rows that have each value that the question names, and the facts that were looked at to tell."""
    passages = Passage.objects.filter(document=claim.document_id, kind=Passage.Kind.CELL).order_by("pk")
    fields = passages.values_list("row", "header", "quote", "claims__fact", "headings")
    cells = [cell[:4] for cell in fields if cell[4] == claim.passage.headings]
    table: dict[str, dict[str, tuple[str, int | None]]] = defaultdict(dict)
    conditions = defaultdict(set)
    for row, header, quote, fact in (cell for cell in cells if cell[0]):
        if _is_named(question, row) or header in table[row]:
            return [], []  # It asks about one row, or the rows cannot be told apart.
        table[row][header] = quote, fact
        if _is_named(question, quote):
            conditions[header].add(quote)
    headers = {header for _, header, *_ in cells}
    columns = {header for row in table.values() for header in row}
    asked = [header for header in sorted(columns) if _is_named(question, header) and header not in conditions]
    known = [*claim.surroundings.labels, *headers, *(value for values in conditions.values() for value in values)]
    loose = question.wanted - set(terms(" ".join(known)))
    narrows = loose & set(terms(" ".join([*question.names, *(cell[2] for cell in cells)])))
    if narrows or len(loose) > (LOOSE_WORDS if conditions else 0) or any(word[0].isdigit() for word in loose):
        return [], []
    if len(asked) > (0 if question.asks_for_a_count else 1):
        return [], []
    entries = []
    for name, own in table.items():
        if all(own.get(header, ("",))[0] in values for header, values in conditions.items()):
            shown = [own[header] for header in (*asked, *conditions) if header in own] or [next(iter(own.values()))]
            label = f"{name}: {own[asked[0]][0]}" if asked and asked[0] in own else name
            entries.append(_Entry(label, tuple(fact or 0 for _, fact in shown)))
    return entries, [row[header][1] for row in table.values() for header in conditions if header in row]


def _items(question: Question, claim: Claim) -> tuple[list[_Entry], list[int | None]]:
    """The unbroken run of items around the claim, if its headings say what is asked for."""
    fields = Passage.objects.filter(document=claim.document_id).order_by("pk").values_list("pk", "kind", "headings")
    runs = ([pk for pk, *_ in group] for _, group in groupby(fields, key=lambda each: each[1:]))
    run = next(run for run in runs if claim.passage_id in run)
    passages = Passage.objects.filter(document=claim.document_id, pk__range=(run[0], run[-1]))
    items = list(passages.order_by("pk").prefetch_related("claims"))
    loose = question.wanted - set(terms(" ".join(claim.surroundings.labels)))
    narrows = loose & set(terms(" ".join([*question.names, *(item.text for item in items)])))
    if narrows or len(items) < 2 or not question.wanted or len(loose) > LOOSE_SHARE * len(question.wanted):
        return [], []
    entries = [_Entry(item.text, tuple(each.fact_id or 0 for each in item.claims.all())) for item in items]
    return entries, []


def _is_named(question: Question, text: str) -> bool:
    return bool(words := set(terms(text))) and words <= question.wanted


def _reply(view: View, question: Question, entries: list[_Entry], scanned: list[int | None], source: str) -> Reply:
    ids = {pk or 0 for pk in (*scanned, *(pk for entry in entries for pk in entry.facts))}
    with view.index() as index:
        believed = set(index.in_states(ids, view.believed))
    standing = [entry for entry in entries if believed.issuperset(entry.facts)]
    named, note = standing[:MOST_NAMED], []
    facts = {fact.id: fact for fact in view.facts(pk for entry in named for pk in entry.facts)}
    if not facts:
        return Reply("unknown")
    if len(standing) > len(named):
        note.append(f"These are the first {len(named)} of {len(standing)}.")
    if believed != ids:
        note.append(f"This may not be all: part of {source} has since changed, or has not been checked.")
    points = [Point(each.name, tuple(facts[pk] for pk in each.facts if pk in facts), each.name) for each in named]
    value = ", ".join(each.name for each in named)
    if question.asks_for_a_count:
        text, value = f"{len(standing)} in {source}: {'; '.join(each.name for each in named)}", str(len(standing))
        points = [Point(text.removesuffix(".") + ".", tuple(facts.values()), value)]
    if conflicts := view.conflicts([fact.id for fact in facts.values() if fact.disputed]):
        return Reply("conflict", None, points, conflicts, note=" ".join(note))
    return Reply("answered", value, points, note=" ".join(note))
