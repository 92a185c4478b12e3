"""Rating answers. Weights are replayed from the ratings that stand, so a change or a withdrawal leaves no trace."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F

from feedback.models import Rating
from memory.actions.draft import locked
from memory.live.notify import notify
from memory.models import Belief, Dataset, Entity
from memory.models.beliefs import FIRST_WEIGHT
from sessions_app.models import Answer


@dataclass(frozen=True)
class Move:
    kind: str
    id: int
    text: str
    before: float
    after: float


def weight_after(ratings: Iterable[tuple[int, float]]) -> float:
    """The weight that follows from these (score, alpha), in order."""
    weight = FIRST_WEIGHT
    for score, alpha in ratings:
        weight += alpha * ((score - 1) / 4 - weight)
    return min(max(round(weight, 12), 0), 1)


def rate(answer: Answer, score: int, text: str, alpha: float) -> list[Move]:
    with locked(answer.session.dataset):
        Rating.objects.update_or_create(answer=answer, defaults={"score": score, "text": text, "alpha": alpha})
        return _replay(answer)


def withdraw_rating(answer: Answer) -> list[Move]:
    with locked(answer.session.dataset):
        Rating.objects.filter(answer=answer).delete()
        return _replay(answer)


def _replay(answer: Answer) -> list[Move]:
    moves = _move(list(answer.beliefs.defer("vector")), "beliefs") + _move(list(answer.entities.all()), "entities")
    Dataset.objects.filter(pk=answer.session.dataset_id).update(weights_version=F("weights_version") + 1)
    notify(answer.session.dataset_id)
    return moves


def _move(rows: list[Belief] | list[Entity], relation: str) -> list[Move]:
    used = f"answer__{relation}"
    ratings = defaultdict(list)
    standing = Rating.objects.filter(**{f"{used}__in": rows}).order_by("pk")
    for pk, score, alpha in standing.values_list(used, "score", "alpha"):
        ratings[pk].append((score, alpha))
    moves = []
    for row in rows:
        moves.append(Move(getattr(row, "kind", "entity"), row.pk, str(row), row.weight, weight_after(ratings[row.pk])))
        row.weight = moves[-1].after
        row.save(update_fields=["weight"])
    return moves
