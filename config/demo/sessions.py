"""A demo's conversations, held by the ordinary path as the user who loads it."""

from typing import Any

from django.contrib.auth.models import User

from feedback.models import ALPHA
from feedback.ratings import rate
from memory.models import Dataset
from sessions_app.models import Answer
from sessions_app.turns import Turn, take_turn


def hold_sessions(dataset: Dataset, user: User, sessions: list[list[dict[str, Any]]]) -> None:
    """Each turn has a `query`, and may have a `score` and an `alpha` for its answer."""
    for turns in sessions:
        session_id = None
        for turn in turns:
            reply = take_turn(dataset, user, Turn(turn["query"], session_id))
            session_id = reply.session_id
            if "score" in turn:
                rate(Answer.objects.get(pk=reply.qa_id or 0), turn["score"], alpha=turn.get("alpha", ALPHA))
