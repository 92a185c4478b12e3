"""Cutting claims out of a document that stays. They move to a document of their own, which is then erased."""

import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from django.db.models import Case, F, IntegerField, Q, When
from django.db.models.functions import Greatest

from language.extracting.passages import plain
from language.reading.layout import label
from language.words import terms
from memory.actions.draft import Draft
from memory.models import ERASED, Belief, Claim, Document, Passage
from memory.models.walks import in_chunks
from memory.revising.changes import Change

Span = tuple[int, int]

_WORD = re.compile(r"\w+(?:['’.,:/-]\w+)*")


@dataclass(frozen=True)
class Cut:
    document: Document  # As it was, with its text.
    claims: list[Claim]
    spans: list[Span]  # In order, and apart.
    passages: list[Passage]  # Those that lose words, as they were.

    @cached_property
    def text(self) -> str:
        return self._without(0, len(self.document.text))

    @property
    def removed(self) -> list[str]:
        return [self.document.text[start:end] for start, end in self.spans]

    @property
    def quotes(self) -> dict[str, str]:
        return {passage.quote: self._without(passage.start, passage.end) for passage in self.passages}

    @property
    def leaves_nothing(self) -> bool:
        has_words = _WORD.search(self.text.replace(ERASED, ""))
        return not has_words and self.document.claims.count() == len(self.claims)

    def moved(self, offset: int) -> int:
        for start, end in reversed(self.spans):
            offset = max(offset + len(ERASED) - (end - start), start) if offset > start else offset
        return offset

    def relabelled(self, heading: str) -> str:
        """The sentence that opens a list is also a heading of its items."""
        for opening, gone in self._openings:
            if opening and opening <= set(terms(heading)):
                heading = " ".join(ERASED if gone & set(terms(word)) else word for word in heading.split())
        return heading

    @cached_property
    def _openings(self) -> list[tuple[set[str], set[str]]]:
        """For each passage, the words of a heading that is made of it, and the words that it loses."""
        return [
            (set(terms(label(plain(each.quote, each.is_markdown)))), set(terms(each.quote)) - set(terms(left)))
            for each in self.passages
            for left in [self._without(each.start, each.end)]
        ]

    def _without(self, start: int, end: int) -> str:
        kept = []
        for low, high in (span for span in self.spans if start <= span[0] < end):
            kept.append(self.document.text[start:low])
            start = high
        return ERASED.join([*kept, self.document.text[start:end]])


def cut_of(document: Document, claims: list[Claim]) -> Cut:
    passages = list(document.passages.filter(pk__in={claim.passage_id for claim in claims}).order_by("start"))
    spans: list[Span] = []
    for passage in passages:
        going = [claim for claim in claims if claim.passage_id == passage.pk]
        staying = [claim for claim in passage.claims.all() if claim not in going]
        spans += _own_spans(passage, going, staying) if staying else [(passage.start, passage.end)]
    return Cut(document, claims, spans, passages)


def cut_of_copy(document: Document, claims: list[Claim]) -> Cut:
    """It has their words but not their spans: it is the message that they were shared from."""
    spans, passages = [], []
    for passage in document.passages.order_by("start"):
        said = set(terms(passage.quote))
        wordings = [set(terms(claim.text)) - set(terms(document.speaker)) for claim in claims]
        going = [claim for claim, words in zip(claims, wordings, strict=True) if len(words & said) > len(words) / 2]
        if found := list(_own_spans(passage, going, list(passage.claims.all()), are_placed=False)):
            spans += found
            passages.append(passage)
    return Cut(document, [], spans, passages)


def _own_spans(
    passage: Passage, going: Sequence[Claim], staying: Sequence[Claim], *, are_placed: bool = True
) -> Iterator[Span]:
    """The words that lie in a span that goes and in none that stays, and those that only a claim that goes has."""
    theirs, others = ({term for claim in claims for term in terms(claim.text)} for claims in (going, staying))
    run: Span | None = None
    for word in _WORD.finditer(passage.quote):
        start, end, stems = passage.start + word.start(), passage.start + word.end(), set(terms(word[0]))
        goes, stays = (any(each.start <= start < each.end for each in claims) for claims in (going, staying))
        if (are_placed and goes and not stays) or (stems & theirs - others):
            run = (run[0] if run else start, end)
        elif run and (stems or (stays and not goes and are_placed)):
            yield run
            run = None
    yield from [run] if run else []


def apply_cut(draft: Draft, cut: Cut) -> set[int]:
    """Returns the document that now holds its claims, if it has any."""
    document = cut.document
    holder = {_holder_of(draft, cut)} if cut.claims else set()
    for passage in cut.passages:
        Passage.objects.filter(pk=passage.pk).update(quote=cut.quotes[passage.quote])
    # Search indexes, in every process, take the surroundings of these afresh.
    for chunk in in_chunks({*(each.pk for each in cut.passages), *_relabel_passages(cut)}):
        around = Claim.objects.filter(Q(passage__in=chunk) | Q(passage__reply_to__in=chunk))
        Belief.objects.filter(pk__in=around.values("fact")).update(revision=draft.number)
    for start, end in reversed(cut.spans):
        moves = {name: _moved(name, start, len(ERASED) - (end - start)) for name in ("start", "end")}
        for table in (Passage, Claim):
            table._default_manager.filter(document=document, end__gt=start).update(**moves)
    blocks = [block | {name: cut.moved(block[name]) for name in ("start", "end")} for block in document.blocks]
    for block in (block for block in blocks if "headings" in block):
        block["headings"] = list(map(cut.relabelled, block["headings"]))
    # The old digest would confirm a guess at the text.
    Document.objects.filter(pk=document.pk).update(
        text=cut.text, blocks=blocks, read_to=len(cut.text), digest=uuid.uuid4().hex
    )
    return holder


def _relabel_passages(cut: Cut) -> list[int]:
    """Returns those whose headings have changed."""
    relabelled = cache(cut.relabelled)
    changed = [
        Passage(pk=pk, headings=left)
        for pk, headings in cut.document.passages.values_list("pk", "headings")
        if (left := list(map(relabelled, headings))) != headings
    ]
    Passage.objects.bulk_update(changed, ["headings"])
    return [each.pk for each in changed]


def _moved(name: str, start: int, by: int) -> Case:
    moved = Greatest(F(name) + by, start, output_field=IntegerField())
    return Case(When(**{f"{name}__gt": start}, then=moved), default=F(name), output_field=IntegerField())


def _holder_of(draft: Draft, cut: Cut) -> int:
    alike = {name: getattr(cut.document, name) for name in ("job_id", "sender_id", "sent_for_id", "end_user_id")}
    holder = draft.add(Document(dataset=draft.dataset, digest=uuid.uuid4().hex, read=True, **alike))
    passage = Passage.objects.create(document=holder, start=0, end=0)
    for position, claim in enumerate(cut.claims):
        Claim.objects.filter(pk=claim.pk).update(document=holder, passage=passage, position=position, start=0, end=0)
        draft.record(Change("claim", claim.pk, {"document_id": cut.document.pk}, {"document_id": holder.pk}))
    return holder.pk
