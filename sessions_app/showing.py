"""Recorded answers, with what has become of them since. They are loaded together, not one by one."""

from collections.abc import Sequence

from django.db.models import Prefetch, QuerySet, prefetch_related_objects

from memory.models import Belief, Conflict, Edge, State
from memory.shapes import ConflictOut, conflicts_out
from sessions_app.models import Answer
from sessions_app.shapes import AnswerOut, Move, Outdated, RatingOut, Replacement

REPLACING = (Edge.Kind.REFUTES, Edge.Kind.SUPERSEDES)


def answers_out(rows: QuerySet[Answer]) -> list[AnswerOut]:
    beliefs = Prefetch("beliefs", Belief.objects.defer("vector").order_by("pk"))
    rows = rows.select_related("session", "document").defer("document__text")
    answers = list(rows.prefetch_related(beliefs, "rating"))
    prefetch_related_objects([answer for answer in answers if hasattr(answer, "rating")], "entities")
    outdated = _outdated([belief for answer in answers for belief in answer.beliefs.all()])
    clarifications = clarifications_of(answers)
    return [
        AnswerOut(
            **answer.details,
            qa_id=answer.pk,
            session_id=answer.session.key,
            query=answer.query,
            question=answer.question or None,
            status=answer.status,
            answer=answer.text,
            value=answer.value or None,
            created_at=answer.created_at,
            rating=rating_out(answer),
            outdated=[outdated[belief.pk] for belief in answer.beliefs.all() if belief.pk in outdated],
            undoable=bool(answer.document and not answer.document.withdrawn),
            undone=bool(answer.document and answer.document.withdrawn),
            clarifications=clarifications[answer.pk],
        )
        for answer in answers
    ]


def answer_out(answer: Answer) -> AnswerOut:
    return answers_out(Answer.objects.filter(pk=answer.pk))[0]


def rating_out(answer: Answer) -> RatingOut | None:
    """The feedback app, which builds on this one, attaches `rating`."""
    rating = getattr(answer, "rating", None)
    if rating is None:
        return None
    texts = {(belief.kind, belief.pk): belief.text for belief in answer.beliefs.all()}
    texts |= {("entity", entity.pk): entity.name for entity in answer.entities.all()}
    weights = [Move(**move, text=texts[key]) for move in rating.moves if (key := (move["kind"], move["id"])) in texts]
    reason = rating.reason or None
    return RatingOut(score=rating.score, text=rating.text, reason=reason, flagged=rating.flagged, weights=weights)


def clarifications_of(answers: Sequence[Answer]) -> dict[int, list[ConflictOut]]:
    """For each answer, the borderline clashes that its own statement raised and that still wait for its user."""
    if not (documents := [answer.document_id for answer in answers if answer.document_id]):
        return {answer.pk: [] for answer in answers}
    clashes = Edge.objects.filter(
        kind=Edge.Kind.CONTRADICTS,
        conflict__status=Conflict.Status.SUSPECTED,
        claim__document__in=documents,
        claim__document__withdrawn=False,
    )
    raised = set(clashes.values_list("claim__document", "conflict"))
    conflicts = conflicts_out(Conflict.objects.filter(pk__in=[pk for _, pk in raised]).order_by("pk")) if raised else []
    return {
        answer.pk: [
            each for each in conflicts if (answer.document_id, each.id) in raised and each.id not in answer.clarified
        ]
        for answer in answers
    }


def _outdated(beliefs: Sequence[Belief]) -> dict[int, Outdated]:
    """Those that are retired. A replacement may have been replaced in its turn, so each is followed to an alive one."""
    rows = {belief.pk: belief for belief in beliefs}
    retired = frontier = [belief for belief in rows.values() if belief.state != State.ALIVE]
    following: dict[int, int | None] = {}
    while frontier:
        # What discredits a document takes its facts away, and puts nothing in their place.
        edges = Edge.objects.filter(target__in=frontier, kind__in=REPLACING, status=Edge.Status.ACTIVE, document=None)
        chosen = dict(edges.exclude(source=None).order_by("pk").values_list("target", "source"))
        following |= {belief.pk: belief.successor_id or chosen.get(belief.pk) for belief in frontier}
        found = Belief.objects.defer("vector").in_bulk({pk for pk in following.values() if pk and pk not in rows})
        rows |= found
        frontier = [belief for belief in found.values() if belief.state != State.ALIVE]

    def replacement(pk: int | None) -> Replacement | None:
        seen = set()
        while pk in following and pk not in seen:
            seen.add(pk)
            pk = following[pk]
        return Replacement(id=pk, text=rows[pk].text) if pk and pk not in seen else None

    return {
        belief.pk: Outdated(id=belief.pk, text=belief.text, state=belief.state, replaced_by=replacement(belief.pk))
        for belief in retired
    }
