"""Forgetting in the chat. It cannot be undone, so whatever is not plain is asked first."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.conf import settings
from django.utils.module_loading import import_string

from language.engine.protocols import Statement, Verdict
from language.turns.message import Message
from language.turns.protocol import FORGET_THIS, FORGET_WHICH, SIDES_SHOWN, Act, Part
from language.turns.sides import sides_named
from language.words import terms
from memory.access.forgettable import Forgetter
from memory.access.roles import has_role
from memory.engine import engine
from memory.models import Role
from memory.shapes import FactOut, facts_out
from sessions_app.models import Session
from sessions_app.privacy import visible_in
from sessions_app.replying import RepliedTo
from sessions_app.stating import speaker_of
from sessions_app.thread import Thread, about_speaker

SURE = 0.8
SURELY_AGREES = 0.9
ALIKE = 0.55
NEARLY_AS_ALIKE = 0.15

NOTHING_LIKE_IT = "Nothing was forgotten: I found nothing like that among the things that you told me."
NOT_ASKED_TO = "Nothing was forgotten, since this call does not `remember`. Use `forget`, or send it with `remember`."
NOT_A_MEMBER = "Nothing was forgotten: it takes the member role to change this dataset."
LEFT = "Nothing was forgotten."
STILL_STATED = " Another source still says so."
NOT_QUOTED = "Forgotten. The words are not kept here either."


@dataclass(frozen=True)
class Forgetting:
    request: Part
    words: str
    forgotten: list[FactOut] = field(default_factory=list)
    offered: list[FactOut] = field(default_factory=list)
    revision: int | None = None


def forget_as_asked(
    session: Session, message: Message, replied: RepliedTo, thread: Thread, *, remember: bool
) -> Forgetting | None:
    """None unless the message asks for that, or replies to the question of what to forget."""
    replies = message.doing(Act.AGREE, Act.CHOOSE, Act.CORRECT, Act.REJECT) if replied.to_forget else []
    if (request := next(iter(message.doing(Act.FORGET, Act.FORGET_LAST) or replies), None)) is None:
        return None
    if not has_role(session.dataset, session.user, Role.MEMBER):
        return Forgetting(request, NOT_A_MEMBER)
    if not remember:
        return Forgetting(request, NOT_ASKED_TO)
    forgetter = Forgetter(visible_in(session), for_end_user=bool(session.end_user))
    chosen = _chosen(request, replied) if replied.to_forget else []
    if chosen or request in replies:
        # "Keep the first" names a side too, so a choice that says more than which is asked about once more.
        says_more = set(terms(request.text)) - set(terms(f"{request.target} forget one them"))
        ids, is_plain = chosen, request.act in (Act.AGREE, Act.FORGET_LAST) or not says_more
    elif request.act == Act.FORGET_LAST:
        ids, is_plain = _last_said(forgetter, thread)
    else:
        ids, is_plain = _meant(forgetter, request, speaker_of(session))
    found = {each.pk: each for each in forgetter.facts.filter(pk__in=ids).defer("vector")}
    if not (facts := facts_out([found[pk] for pk in ids if pk in found], forgetter.visible.seen)):
        return Forgetting(request, LEFT if request in replies else NOTHING_LIKE_IT)
    if not is_plain or request.confidence < (SURELY_AGREES if request.act == Act.AGREE else SURE):
        return Forgetting(request, _question(facts), offered=facts)
    # Erasing reaches into every app, and so lives above this one.
    revised = import_string(settings.FORGETTING)(forgetter, [fact.id for fact in facts])
    lines = (f"Forgotten: “{fact.text}”{STILL_STATED * forgetter.others_state(fact.id)}" for fact in facts)
    return Forgetting(request, "\n".join(lines), forgotten=facts, revision=revised.revision)


def _question(facts: list[FactOut]) -> str:
    lines = (f"{number}. {fact.text}" for number, fact in enumerate(facts, 1))
    return "\n".join([f"{FORGET_WHICH if facts[1:] else FORGET_THIS} It cannot be undone.", *lines])


def _chosen(reply: Part, replied: RepliedTo) -> list[int]:
    offered = [fact.id for fact in replied.to_forget]
    if reply.act in (Act.AGREE, Act.FORGET_LAST):
        return offered if len(offered) == 1 else []
    if reply.act == Act.REJECT or (reply.act == Act.FORGET and len(terms(reply.target)) > 2):
        return []
    return [offered[at] for at in sides_named(reply, replied.previous.sides)]


def _last_said(forgetter: Forgetter, thread: Thread) -> tuple[list[int], bool]:
    """What the last turn stated, or else what it was answered from."""
    if (last := thread.answer) is None:
        return [], False
    if last.document_id:
        stated = forgetter.claims.filter(document=last.document_id).order_by("position")
        ids = list(dict.fromkeys(stated.values_list("fact", flat=True)))
        return ids[:SIDES_SHOWN], False
    return list(last.beliefs.order_by("pk").values_list("pk", flat=True)[:SIDES_SHOWN]), False


def _meant(forgetter: Forgetter, request: Part, speaker: str) -> tuple[list[int], bool]:
    """The facts that it may mean, and whether it plainly means the first: it restates that one, which is their own."""
    target, name = about_speaker(request.target or request.text, speaker), set(terms(speaker))
    wanted, said = (set(terms(each)) - name - {"m", "ve"} for each in (target, request.text))
    vector, scored = engine().embedder.embed([target])[0], []
    row: Any
    for row in forgetter.facts.values_list("pk", "text", "vector", named=True).iterator(500):
        words = set(terms(row.text)) - name - {"m", "ve"}
        share = len(wanted & words) / max(len(wanted), 1)
        if (closeness := float(np.dot(vector, np.frombuffer(row.vector, "<f4")))) >= ALIKE or share >= 0.5:
            scored.append((share + closeness, share == 1, words <= said, row.pk, row.text))
    scored.sort(reverse=True)
    naming = [(pk, text, is_restated) for _, is_named, is_restated, pk, text in scored if is_named]
    restated = [pk for pk, _, is_restated in naming if is_restated]
    if not restated and len(naming) == 1 and _is_the_same(naming[0][1], target):
        restated = [naming[0][0]]
    if len(restated) == 1 and forgetter.own_claims.filter(fact=restated[0], passage__speaker=speaker).exists():
        return restated, True
    near = [pk for score, is_named, _, pk, _ in scored if is_named or score >= scored[0][0] - NEARLY_AS_ALIKE]
    return near[:SIDES_SHOWN], False


def _is_the_same(fact: str, target: str) -> bool:
    (judgement,) = engine().judge.compare([(Statement(fact), Statement(target))])
    return judgement.verdict == Verdict.SAME and judgement.confidence >= SURE
