"""A question that an investigation asks is answered by its leading hypothesis."""

import re

from language.answering.question import Question
from language.assembly import Engine
from language.engine.protocols import Reading, Statement
from language.words import terms, wording
from memory.models import Belief, Investigation, State
from memory.recalling.reply import Point, Reply
from memory.recalling.view import View
from memory.shapes import as_now, facts_out

INVESTIGATIONS_TRIED = 3
# A question this similar is the same one, if it asks the same way and brings in no word of its own.
SAME_QUESTION = 0.8
# One this similar is about the same matter, and the reader says whether the leader answers it.
SAME_MATTER = 0.6
ANSWERS = 0.5
_ASKS = re.compile(r"\b(?:who|whom|whose|when|where|why|how|what|which)\b", re.IGNORECASE)


def answer_from_investigation(view: View, engine: Engine, question: Question) -> Reply | None:
    for similarity, investigation in _nearest(view, engine, question):
        rivals = view.rewind(investigation.hypotheses.defer("vector"))
        known = set(terms(" ".join([investigation.question, *(rival.text for rival in rivals)])))
        if not set(terms(" ".join(question.names))) <= known:
            continue
        is_same = wording(question.text) == wording(investigation.question) or (
            similarity >= SAME_QUESTION
            and set(terms(question.text)) <= known
            and _manner(question.text) == _manner(investigation.question)
        )
        if reply := _reply(view, engine, question, rivals, is_same=is_same):
            return reply
    return None


def _nearest(view: View, engine: Engine, question: Question) -> list[tuple[float, Investigation]]:
    """The most similar first. Of two that ask the same, the later."""
    words = set(terms(question.text))
    shared = [(len(words & set(terms(each.question))), each.pk, each) for each in view.investigations()]
    tried = [each for count, _, each in sorted(shared, reverse=True)[:INVESTIGATIONS_TRIED] if count or not words]
    if not tried:
        return []
    similarities = engine.embedder.embed([each.question for each in tried]) @ question.vector
    near = [(round(float(similarity), 3), each) for similarity, each in zip(similarities, tried, strict=True)]
    return sorted((pair for pair in near if pair[0] >= SAME_MATTER), key=lambda pair: -pair[0])


def _reply(view: View, engine: Engine, question: Question, rivals: list[Belief], *, is_same: bool) -> Reply | None:
    leaders = view.facts(rival.pk for rival in rivals)
    if not leaders:
        # In a tie the facts would answer for one side, which the analyst's weights do not bear out.
        is_tied = any(rival.confidence > 0 and rival.state != State.REFUTED for rival in rivals)
        return Reply("unknown") if is_same and is_tied else None
    leader = leaders[0]
    if engine.answerer and not is_same:
        return None  # A language model is shown the leader among the facts, in its one call.
    reading = Reading(1, 0, "") if is_same else engine.reader.read(question.text, [Statement(leader.text)])[0]
    if reading.answers < ANSWERS:
        return None
    conflicts = view.conflicts([leader.id]) if leader.disputed else []
    history = facts_out([rival for rival in rivals if rival.state == State.SUPERSEDED], as_now)
    # A hypothesis was written as the answer to its own question. For any other, the reader finds the value in it.
    value = None if conflicts else leader.text if is_same else reading.value or leader.text
    points = [Point(leader.text, (leader,))]
    return Reply("conflict" if conflicts else "answered", value, points, conflicts, history=history)


def _manner(question: str) -> set[str]:
    return {word.lower() for word in _ASKS.findall(question)}
