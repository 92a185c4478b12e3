"""What a member may do about their own statement: take it back, or say which side of a borderline clash is right."""

from typing import Literal

from memory.actions.decide import decide_conflict
from memory.actions.withdraw import withdraw_document
from memory.errors import NotFoundError, StateError
from memory.models import Conflict, Document
from sessions_app.models import Answer
from sessions_app.settling import REASON, may_settle
from sessions_app.showing import clarifications_of

Choice = Literal["new", "earlier", "both"]

OUTCOMES = {"new": Conflict.Outcome.CHANGED, "both": Conflict.Outcome.BOTH}


def undo_statement(answer: Answer) -> None:
    withdraw_document(answer.session.dataset, _document(answer), answer.session.user.username, reason=REASON)


def clarify(answer: Answer, conflict_id: int, choice: Choice) -> bool:
    """Returns whether that settled it. A member's word never retires another source's fact: an analyst decides."""
    session, document = answer.session, _document(answer)
    conflict = next((each for each in clarifications_of([answer])[answer.pk] if each.id == conflict_id), None)
    if conflict is None:
        raise StateError("conflict_id", f"This turn has no open question about conflict {conflict_id}.")
    stated = set(document.claims.values_list("fact", flat=True))
    new = max(side.id for side in conflict.facts if side.id in stated)
    is_settled = choice == "earlier" or may_settle(session, conflict.id, {side.id for side in conflict.facts} - {new})
    if choice == "earlier":
        undo_statement(answer)
    elif is_settled:
        sides, actor = [side.id for side in conflict.facts], session.user.username
        decide_conflict(
            session.dataset, conflict.id, OUTCOMES[choice], actor, fact_id=new, reason=REASON, seen_fact_ids=sides
        )
    answer.clarified = [*answer.clarified, conflict.id]
    answer.save(update_fields=["clarified"])
    return is_settled


def _document(answer: Answer) -> Document:
    if answer.document is None:
        raise NotFoundError("qa_id", "That turn added nothing to memory.")
    return answer.document
