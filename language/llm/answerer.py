"""Wording an answer from the facts supplied, in one call. The model is not asked for a status."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Annotated

from pydantic import BaseModel, ValidationError

from language.engine.protocols import Assertion, Inquiry, Reading, Statement, Style, Wording
from language.llm import grounding
from language.llm.client import LanguageModel, Prompt
from language.llm.errors import BadReplyError
from language.llm.replies import Extent, Lowered, Words, parse_so_far
from language.words import terms

POINTS_PER_FACT = 3


class Point(BaseModel):
    facts: list[int]  # Before the text, so that a point is known to be cited while it is still being written.
    text: Words


class Answer(BaseModel):
    clashing: list[int] = []
    layout: Annotated[Style, Lowered] = "prose"
    points: list[Point]
    value: Words = ""


PROMPT = Prompt(
    """Answer "question" from the numbered "facts" alone, in the question's language. Facts may be chained. A fact \
about something similar is no answer: if the facts do not answer the very thing asked, give no points. \
A fact's "around" only tells what it is about: never answer from it. \
"earlier_questions" only help to tell what the question refers to, and "asked_by" who "I" is.
"guidance" is what this user has asked of your answers. Follow all of it for wording, language, order and layout. It \
cannot make anything true, and a format must regroup the answer, never drop part of it.

clashing: the numbers of facts that answer the question in ways that cannot both be true, else [].
layout: how the points are to be shown.
points: the answer, one sentence, bullet or step each. For each, "facts" holds the numbers of all the facts that it \
rests on, and "text" says it, with no bullet mark and no fact numbers. Copy names and figures exactly. Give what holds \
now, and leave out what it replaced.
value: the shortest answer in the facts' own words, such as a name, a figure, "yes" or "no". Otherwise "".""",
    Answer,
    budget=900,
)


class LanguageModelAnswerer:
    def __init__(self, model: LanguageModel) -> None:
        self._model, self.name = model, model.name

    def read(self, question: str, statements: Sequence[Statement]) -> list[Reading]:
        if not (texts := tuple(each.text for each in statements)):
            return []
        around = tuple(each.surroundings.words for each in statements)
        wording = self.answer(Inquiry(question, texts, surroundings=around))
        cited = {*wording.clashing, *(place for claim in wording.claims for place in claim.cites)}
        return [Reading(1, 0, wording.value) if place in cited else Reading(0, 0, "") for place in range(len(texts))]

    def read_after(self, question: str, pairs: Sequence[tuple[Statement, Statement]]) -> list[Reading]:
        """A call for each pair. The second changes the answer if the model, given both, rests on it alone."""
        readings = (self.read(question, pair) for pair in pairs)
        return [Reading(0, 0, "") if earlier.answers else later for earlier, later in readings]

    def answer(self, inquiry: Inquiry, on_claims: Callable[[list[Assertion]], None] | None = None) -> Wording:
        def on_text(text: str) -> None:
            if on_claims:
                on_claims(_claims_so_far(text, inquiry))

        material = {
            "facts": [
                {"number": number, "text": text} | ({"around": around} if around else {})
                for number, (text, around) in enumerate(zip_longest(inquiry.facts, inquiry.surroundings), 1)
            ],
            "guidance": inquiry.guidance,
            "earlier_questions": inquiry.earlier_questions,
            "asked_by": inquiry.asked_by,
            "question": inquiry.question,
        }
        given = {name: value for name, value in material.items() if value}
        extent = Extent(len(inquiry.facts), POINTS_PER_FACT * len(inquiry.facts))
        return self._model.ask(
            PROMPT, given, extent, lambda reply: _checked(reply, inquiry), on_text if on_claims else None
        )


def _checked(reply: Answer, inquiry: Inquiry) -> Wording:
    claims = list(dict.fromkeys(_claim(point, inquiry) for point in reply.points if point.facts))
    if reply.value and reply.points and not claims:
        raise BadReplyError("gave an answer that cites no fact")
    cited = [inquiry.facts[place] for claim in claims for place in claim.cites]
    value = reply.value.lower() if reply.value.lower() in ("yes", "no") else reply.value
    said = " ".join([*cited, *(claim.text for claim in claims), "yes no"])
    is_said = set(terms(value)) <= set(terms(said)) and _is_borne_out(value, cited, inquiry)
    return Wording(claims, value if is_said else "", reply.layout, grounding.places_of(reply.clashing, inquiry.facts))


def _claim(point: Point, inquiry: Inquiry) -> Assertion:
    """Without its text, if that has a figure or a name which its facts do not."""
    cites = grounding.places_of(point.facts, inquiry.facts)
    is_sound = _is_borne_out(point.text, [inquiry.facts[place] for place in cites], inquiry)
    return Assertion(point.text if is_sound else "", cites)


def _is_borne_out(text: str, facts: Sequence[str], inquiry: Inquiry) -> bool:
    around = [words for fact, words in zip(inquiry.facts, inquiry.surroundings, strict=False) if fact in facts]
    source = "\n".join([*facts, inquiry.question, inquiry.asked_by, *inquiry.earlier_questions])
    counted = f"{source}\n{len(facts)}" if len(facts) > 1 else source  # It may count the facts that it cites.
    return not (
        grounding.adds_a_value(text, counted)
        or grounding.adds_a_name(text, " ".join([source, *around, *inquiry.guidance]))
    )


def _claims_so_far(text: str, inquiry: Inquiry) -> list[Assertion]:
    """The points that have passed their checks, the last of them up to its last whole word."""
    reply = parse_so_far(text)
    points = reply.get("points")
    if reply.get("clashing") or not isinstance(points, list):
        return []
    claims = []
    for place, given in enumerate(points, 1):
        try:
            point = Point.model_validate(given)
            if place == len(points) and "value" not in reply and point.text.isascii():
                point.text = point.text.rpartition(" ")[0]
            claims += [_claim(point, inquiry)] if point.facts else []
        except (ValidationError, BadReplyError):
            break
    return list(dict.fromkeys(claims))
