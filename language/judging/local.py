"""The local judge: a large NLI model with an adapter that is trained on what the search finds in whole folders."""

from collections.abc import Mapping, Sequence

from language.engine.lazy import adapted_model
from language.engine.protocols import Evidence, Judgement, Pair, Screening, Statement
from language.judging import verdicts
from language.judging.showing import shown_document, shown_doubt, shown_pair
from language.judging.spotter import casts_doubt


class LocalJudge:
    name = "local"

    def warm(self) -> None:
        adapted_model("judge")

    def compare(self, pairs: Sequence[Pair], screened: Mapping[Pair, Screening] | None = None) -> list[Judgement]:
        known = {pair: verdicts.on_wording(*pair) for pair in pairs}
        asked = [pair for pair, judgement in known.items() if not judgement]
        found = dict(zip(asked, chances([shown_pair(*pair) for pair in asked]), strict=True))
        return [known[pair] or verdicts.on_pair(*pair, found[pair], (screened or {}).get(pair)) for pair in pairs]

    def editions(self, pairs: Sequence[tuple[Evidence, Evidence]]) -> list[float]:
        return [each["edition"] for each in chances([(shown_document(a), shown_document(b)) for a, b in pairs])]

    def may_discredit(self, statement: Statement) -> bool:
        return statement.english and casts_doubt(statement)

    def discredits(self, statement: Statement, documents: Sequence[Evidence]) -> list[Judgement]:
        found = chances([(shown_document(document), shown_doubt(statement)) for document in documents])
        return [verdicts.on_document(statement, *each) for each in zip(documents, found, strict=True)]


def chances(texts: Sequence[tuple[str, str]]) -> list[verdicts.Chances]:
    model = adapted_model("judge")
    return [dict(zip(model.classes, found.chances, strict=True)) for found in model.predict(texts)]
