"""Asking a judge that is paid by the call about all of a claim's candidates at once."""

from collections.abc import Mapping, Sequence

from language.engine.protocols import Case, CaseJudge, Evidence, Judgement, Pair, Screening, Statement

CANDIDATES_FORESEEN = 24

Key = tuple[Statement, Statement | Evidence]


class JudgeAhead:
    """A judge that answers from what it has heard. Only a question that nobody foresaw costs a further call."""

    def __init__(self, judge: CaseJudge) -> None:
        self._judge, self.name = judge, judge.name
        self._heard: dict[Key, Judgement] = {}

    def hear(self, cases: Sequence[Case]) -> None:
        cases = [self._unheard(case) for case in cases]
        for case, judgements in zip(cases, self._judge.judge(cases), strict=True):
            keys: list[Key] = [(other, case.statement) for other in case.earlier]
            keys += [(case.statement, other) for other in case.later]
            keys += [(case.statement, document) for document in case.documents]
            self._heard.update(zip(keys, judgements, strict=True))

    def compare(self, pairs: Sequence[Pair], screened: Mapping[Pair, Screening] | None = None) -> list[Judgement]:
        unheard = [pair for pair in pairs if pair not in self._heard]
        self._heard.update(zip(unheard, self._judge.compare(unheard), strict=True))
        return [self._heard[pair] for pair in pairs]

    def editions(self, pairs: Sequence[tuple[Evidence, Evidence]]) -> list[float]:
        return self._judge.editions(pairs)

    def may_discredit(self, statement: Statement) -> bool:
        return self._judge.may_discredit(statement)

    def discredits(self, statement: Statement, documents: Sequence[Evidence]) -> list[Judgement]:
        statement = statement.unplaced
        self.hear([Case(statement, documents=tuple(documents))])
        return [self._heard[statement, document] for document in documents]

    def _unheard(self, case: Case) -> Case:
        statement, heard = case.statement, self._heard
        return Case(
            statement,
            earlier=tuple(other for other in dict.fromkeys(case.earlier) if (other, statement) not in heard),
            later=tuple(other for other in dict.fromkeys(case.later) if (statement, other) not in heard),
            documents=tuple(other for other in dict.fromkeys(case.documents) if (statement, other) not in heard),
        )
