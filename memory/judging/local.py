"""The local judge: an NLI model with an adapter trained on our five verdicts, and a few guards around it."""

from collections.abc import Sequence

from memory.engine.lazy import adapted_model
from memory.engine.protocols import Evidence, Judgement, Statement, Verdict
from memory.judging import guards, reasons
from memory.judging.doubt import casts_doubt
from memory.judging.odds import scale_odds
from memory.search.words import terms, wording

REPORTED = 0.25
"""A clash or a discrediting is reported from this chance up. The caller's thresholds decide what it does."""

CLEARLY_AN_UPDATE = 0.85
"""The share of a clash's chance that must fall to `update`. Retiring a true fact is worse than opening a conflict."""

SURELY_THE_SAME = 0.8
FOREIGN_CEILING = 0.5
"""The model knows English. In another language a clash is at most a suspicion."""

OPENING_CHARACTERS = 300
NAMED_ODDS = 3
"""Much of the model's doubt about a discrediting is which document is meant. Naming it in full settles that."""

Chances = dict[Verdict, float]


class LocalJudge:
    name = "local"

    def warm(self) -> None:
        adapted_model("judge")

    def compare(self, pairs: Sequence[tuple[Statement, Statement]]) -> list[Judgement]:
        """The word "Correction:" makes the model see an update in whatever else is known of the subject. So the
        claims are compared bare, and the label only decides what a clash means."""
        bare = [(guards.unlabelled(earlier), guards.unlabelled(later)) for earlier, later in pairs]
        judgements = self._compare(bare)
        labelled = [at for at, (pair, claims) in enumerate(zip(pairs, bare, strict=True)) if pair[1] != claims[1]]
        # Two values of one relation may both be true, but not when the second is given as a correction.
        doubtful = [
            at for at in labelled if judgements[at].verdict == Verdict.COMPATIBLE and guards.say_the_same_of(*bare[at])
        ]
        for at in labelled:
            if judgements[at].verdict == Verdict.CONFLICT and all(each.english for each in pairs[at]):
                judgements[at] = Judgement(Verdict.UPDATE, judgements[at].confidence, reasons.for_update(*pairs[at]))
        for at, judgement in zip(doubtful, self._compare([pairs[at] for at in doubtful]), strict=True):
            judgements[at] = judgement
        return judgements

    def _compare(self, pairs: Sequence[tuple[Statement, Statement]]) -> list[Judgement]:
        known = [_without_model(*pair) for pair in pairs]
        undecided = [pair for pair, judgement in zip(pairs, known, strict=True) if judgement is None]
        chances = iter(self._chances([(a.text, guards.respelled(b.text, like=a.text)) for a, b in undecided]))
        return [judgement or _decide(*pair, next(chances)) for pair, judgement in zip(pairs, known, strict=True)]

    def may_discredit(self, statement: Statement) -> bool:
        return statement.english and casts_doubt(statement.text)

    def discredits(self, statement: Statement, documents: Sequence[Evidence]) -> list[Judgement]:
        if not statement.english:
            unread = Judgement(Verdict.COMPATIBLE, FOREIGN_CEILING, "The local judge reads only English.")
            return [unread] * len(documents)
        chances = self._chances([(_describe(document), statement.text) for document in documents])
        return [
            _weigh(statement, document, chance[Verdict.DISCREDITS])
            for document, chance in zip(documents, chances, strict=True)
        ]

    def _chances(self, texts: Sequence[tuple[str, str]]) -> list[Chances]:
        if not texts:
            return []
        model = adapted_model("judge")
        return [dict(zip(map(Verdict, model.classes), found.chances, strict=True)) for found in model.predict(texts)]


def _without_model(earlier: Statement, later: Statement) -> Judgement | None:
    if wording(earlier.text) == wording(later.text):
        return Judgement(Verdict.SAME, 1.0, "They have the same words.")
    if guards.are_about_namesakes(earlier, later) or guards.measure_different_things(earlier, later):
        return Judgement(Verdict.COMPATIBLE, 1.0, f"{earlier.subject} and {later.subject} are different things.")
    return None


def _decide(earlier: Statement, later: Statement, chances: Chances) -> Judgement:
    english = earlier.english and later.english
    clash = chances[Verdict.CONFLICT] + chances[Verdict.UPDATE]
    if chances[Verdict.SAME] >= REPORTED and guards.differ_across_units(earlier.text, later.text):
        # The model saw one claim made twice, and took the conversion on trust.
        clash += chances[Verdict.SAME]
    clash = min(clash, 1.0 if english else FOREIGN_CEILING)
    if clash >= REPORTED:
        if english and chances[Verdict.UPDATE] >= CLEARLY_AN_UPDATE * clash:
            return Judgement(Verdict.UPDATE, clash, reasons.for_update(earlier, later))
        return Judgement(Verdict.CONFLICT, clash, reasons.for_conflict(earlier, later))
    if english and chances[Verdict.SAME] >= SURELY_THE_SAME and guards.may_merge(earlier, later):
        return Judgement(Verdict.SAME, chances[Verdict.SAME], "They say the same thing in other words.")
    return Judgement(Verdict.COMPATIBLE, 1 - clash, "Both can be true.")


def _describe(document: Evidence) -> str:
    """A document in the form that the adapter was trained on."""
    author = f" by {document.speaker}" if document.speaker else ""
    return f'Document "{document.source}"{author} says: {" ".join(document.opening[:OPENING_CHARACTERS].split())}'


def _weigh(statement: Statement, document: Evidence, chance: float) -> Judgement:
    label = set(terms(document.source))
    if len(label) > 1 and label <= set(terms(statement.text)):
        chance = scale_odds(chance, NAMED_ODDS)
    name = f"“{document.source}”" if document.source else "the document"
    if chance >= REPORTED:
        return Judgement(Verdict.DISCREDITS, chance, f"It says that {name} cannot be relied on.")
    return Judgement(Verdict.COMPATIBLE, 1 - chance, f"It does not put {name} in doubt.")
