"""Judging a statement against all its candidates in one call. A verdict that retires must point to its words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel

from language.engine.protocols import Case, Evidence, Judgement, Pair, Screening, Statement, Verdict
from language.extracting.values import Agreement, compare_values
from language.judging.sameness import may_merge, unshared_names
from language.judging.spotter import casts_doubt
from language.judging.verdicts import on_wording
from language.llm import grounding
from language.llm.client import LanguageModel, Prompt
from language.llm.errors import BadReplyError, TooLongError
from language.llm.replies import Extent, Lowered, Words

# Models' own probabilities are poorly calibrated, so they choose a word. By default `unsure` goes to review.
CONFIDENCE = {"certain": 0.95, "likely": 0.75, "unsure": 0.5}
MOST_PER_CALL = 30
LONGEST_REASON = 300
OPENING_CHARACTERS = 200


class Ruling(BaseModel):
    number: int
    reason: Words  # Before the verdict, so that the model reasons first.
    verdict: Annotated[Verdict, Lowered]
    cue: Words = ""
    certainty: Annotated[Literal["certain", "likely", "unsure"], Lowered]


class Rulings(BaseModel):
    rulings: list[Ruling]


PROMPT = Prompt(
    """Compare "statement" with each numbered item, and give one ruling for every number. An item is another \
statement, "said" earlier or later than this one, or a document. They may be in different languages. \
"around" gives a statement's title, headings, speaker, date and the words before it: use it only to tell what the \
statement is about.

reason: one short sentence on how the two relate, without the item's number.
verdict, for another statement:
"same": they state the same fact, perhaps in other words, units or language.
"compatible": both can be true. So it is with different things or times, with plans and proposals, and where there \
can be many values at once.
"conflict": they cannot both be true. Being said later does not make one truer.
"update": they clash, and the one said later says in words that things have changed, or corrects the other.
verdict, for a document:
"discredits": the statement says that this very document is false, forged, withdrawn or not to be relied on.
"compatible": anything else, mere disagreement included.
cue: for "update", the few words of the later one that mark the change; for "discredits", the words of the statement \
that do it. Copy them exactly. Otherwise "".
certainty: how sure the verdict is. Between "conflict" and "update", choose "conflict".""",
    Rulings,
    budget=1800,
)


class Edition(BaseModel):
    reason: Words
    is_edition: bool
    certainty: Annotated[Literal["certain", "likely", "unsure"], Lowered]


EDITION = Prompt(
    """Say whether the "second" document is a later edition of the "first", which it restates and replaces: this \
year's price list, a revised policy. Two invoices, two months' minutes or two branches' lists only share a layout.

reason: one short sentence.
is_edition: true or false.
certainty: how sure that is.""",
    Edition,
    budget=600,
)


class LanguageModelJudge:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self.name = model.name

    def judge(self, cases: Sequence[Case]) -> list[list[Judgement]]:
        return list(self._model.each(self._judge, cases))

    def compare(self, pairs: Sequence[Pair], screened: Mapping[Pair, Screening] | None = None) -> list[Judgement]:
        before = defaultdict(list)
        for earlier, later in dict.fromkeys(pairs):
            before[later].append(earlier)
        cases = [Case(later, earlier=tuple(earlier)) for later, earlier in before.items()]
        found = {
            (earlier, case.statement): judgement
            for case, judgements in zip(cases, self.judge(cases), strict=True)
            for earlier, judgement in zip(case.earlier, judgements, strict=True)
        }
        return [found[pair] for pair in pairs]

    def editions(self, pairs: Sequence[tuple[Evidence, Evidence]]) -> list[float]:
        return list(self._model.each(self._edition, pairs))

    def _edition(self, pair: tuple[Evidence, Evidence]) -> float:
        def check(reply: Edition) -> float:
            return CONFIDENCE[reply.certainty] if reply.is_edition else 1 - CONFIDENCE[reply.certainty]

        return self._model.ask(
            EDITION, dict(zip(("first", "second"), map(_opening, pair), strict=True)), Extent(1), check
        )

    def may_discredit(self, statement: Statement) -> bool:
        if statement.english:
            return bool(statement.casts_doubt) or casts_doubt(statement)
        return statement.casts_doubt is not False

    def discredits(self, statement: Statement, documents: Sequence[Evidence]) -> list[Judgement]:
        return self._judge(Case(statement, documents=tuple(documents)))

    def _judge(self, case: Case) -> list[Judgement]:
        items: list[tuple[Statement, Statement] | Evidence] = [
            *((other, case.statement) for other in case.earlier),
            *((case.statement, other) for other in case.later),
            *case.documents,
        ]
        return self._rule(case.statement, items)

    def _rule(self, statement: Statement, items: Sequence[tuple[Statement, Statement] | Evidence]) -> list[Judgement]:
        def check(reply: Rulings) -> list[Judgement]:
            # A candidate that was passed over must never look like "no conflict".
            if sorted(ruling.number for ruling in reply.rulings) != list(range(1, len(items) + 1)):
                raise BadReplyError(f"did not give exactly one ruling for each number from 1 to {len(items)}")
            rulings = sorted(reply.rulings, key=lambda ruling: ruling.number)
            return [
                _on_document(ruling, statement) if isinstance(item, Evidence) else _on_pair(ruling, *item)
                for ruling, item in zip(rulings, items, strict=True)
            ]

        if not items:
            return []
        if len(items) <= MOST_PER_CALL:
            shown = [{"number": number, **_shown(item, statement)} for number, item in enumerate(items, 1)]
            try:
                asked = {"statement": statement.text, **_around(statement), "items": shown}
                return self._model.ask(PROMPT, asked, Extent(len(items)), check)
            except TooLongError:
                if len(items) == 1:
                    raise
        middle = len(items) // 2
        return self._rule(statement, items[:middle]) + self._rule(statement, items[middle:])


def _opening(document: Evidence) -> dict[str, str]:
    return {"document": document.source, "by": document.speaker, "begins": document.opening[:OPENING_CHARACTERS]}


def _shown(item: tuple[Statement, Statement] | Evidence, statement: Statement) -> dict[str, Any]:
    if isinstance(item, Evidence):
        return _opening(item)
    earlier, later = item
    said, other = ("earlier", earlier) if later is statement else ("later", later)
    return {"said": said, "text": other.text, **_around(other)}


def _around(statement: Statement) -> dict[str, str]:
    around = statement.surroundings
    words = " / ".join(str(each) for each in (around.said_on, around.speaker, around.words) if each)
    return {"around": words} if words else {}


def _on_pair(ruling: Ruling, earlier: Statement, later: Statement) -> Judgement:
    if known := on_wording(earlier, later):
        return known
    judgement = _as_given(ruling)
    if ruling.verdict == Verdict.DISCREDITS:  # Only a document can be discredited.
        return replace(judgement, verdict=Verdict.CONFLICT, confidence=CONFIDENCE["unsure"])
    if ruling.verdict == Verdict.UPDATE and not _marks_a_change(ruling.cue, earlier, later):
        return replace(judgement, verdict=Verdict.CONFLICT)
    if ruling.verdict == Verdict.SAME and not _may_merge(earlier, later):
        if _values_differ(earlier, later):
            return Judgement(Verdict.CONFLICT, CONFIDENCE["unsure"], "They read alike, but give different values.")
        return replace(judgement, verdict=Verdict.COMPATIBLE)
    return judgement


def _on_document(ruling: Ruling, statement: Statement) -> Judgement:
    judgement = _as_given(ruling)
    if ruling.verdict != Verdict.DISCREDITS:
        return replace(judgement, verdict=Verdict.COMPATIBLE)
    is_cued = grounding.locate(ruling.cue, statement.text)
    return judgement if is_cued else replace(judgement, confidence=CONFIDENCE["unsure"])


def _as_given(ruling: Ruling) -> Judgement:
    reason = " ".join(ruling.reason.split())[:LONGEST_REASON] or "The language model gave no reason."
    return Judgement(ruling.verdict, CONFIDENCE[ruling.certainty], reason)


def _marks_a_change(cue: str, earlier: Statement, later: Statement) -> bool:
    """The cue is in the later statement, and is more than its new value or the whole of it repeated."""
    if not grounding.locate(cue, later.text) or grounding.locate(later.text, cue):
        return False
    rest = cue
    for particular in (later.object, *later.entities):
        rest = rest.replace(particular, " ") if particular else rest
    words = [word for word in rest.split() if any(character.isalpha() for character in word)]
    return bool(words) and not (
        len(words) == 1 and grounding.numbers_in(cue) and grounding.locate(words[0], earlier.text)
    )


def _may_merge(a: Statement, b: Statement) -> bool:
    if a.english and b.english:
        return may_merge(a, b)
    return grounding.numbers_in(a.text) == grounding.numbers_in(b.text) and not (
        unshared_names(a, b) and unshared_names(b, a)
    )


def _values_differ(a: Statement, b: Statement) -> bool:
    if a.english and b.english:
        return compare_values(a.text, b.text).agreement is Agreement.DIFFERENT
    return grounding.adds_a_value(a.text, b.text) and grounding.adds_a_value(b.text, a.text)
