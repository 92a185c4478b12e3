"""Proposing hypotheses and conclusions. They are only ever shown to an analyst, who accepts them or not."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel

from language.engine.protocols import Assertion, Proposals, ProposedHypothesis
from language.llm.client import LanguageModel, Prompt
from language.llm.grounding import places_of
from language.llm.replies import Extent, Lowered, Words

WEIGHTS = {"strong": 0.8, "moderate": 0.5, "weak": 0.2}
MOST_OF_EACH = 6
LONGEST_TEXT = 500


class Support(BaseModel):
    fact: int
    strength: Annotated[Literal["strong", "moderate", "weak"], Lowered]


class Hypothesis(BaseModel):
    text: Words
    supports: list[Support]


class Conclusion(BaseModel):
    premises: list[int]
    text: Words


class Ideas(BaseModel):
    hypotheses: list[Hypothesis]
    conclusions: list[Conclusion]


PROMPT = Prompt(
    """An analyst is investigating "question". Work from the numbered "facts" alone, in the question's language.

hypotheses: two to five rival answers to the question, each one sentence that stands alone. For each, "supports" \
holds the number of every fact that speaks for it, and how strongly. Leave out an answer that no fact speaks for.
conclusions: up to five statements that bear on the question and follow from the facts, though no single fact states \
them. "premises" holds the numbers of the facts without which it would not follow.""",
    Ideas,
    budget=1200,
)


class LanguageModelProposer:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    def propose(self, question: str, facts: Sequence[str]) -> Proposals:
        numbered = [{"number": number, "text": text} for number, text in enumerate(facts, 1)]
        material, extent = {"facts": numbered, "question": question}, Extent(len(facts), max(len(facts), MOST_OF_EACH))
        return self._model.ask(PROMPT, material, extent, lambda reply: _checked(reply, facts))


def _checked(reply: Ideas, facts: Sequence[str]) -> Proposals:
    hypotheses = [
        ProposedHypothesis(
            each.text[:LONGEST_TEXT],
            {places_of([support.fact], facts)[0]: WEIGHTS[support.strength] for support in each.supports},
        )
        for each in reply.hypotheses
        if each.text and each.supports
    ]
    conclusions = [
        Assertion(each.text[:LONGEST_TEXT], places_of(each.premises, facts))
        for each in reply.conclusions
        if each.text and each.premises
    ]
    return Proposals(hypotheses[:MOST_OF_EACH], conclusions[:MOST_OF_EACH])
