"""The tools. Their docstrings and descriptions are what a model reads."""

from contextvars import ContextVar
from typing import Annotated, Literal

from django.contrib.auth.models import User
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from feedback import ratings
from feedback.api import RatingIn
from memory.access.forgettable import Forgetter
from memory.access.roles import CREATE_DATASETS, datasets_of, open_dataset
from memory.access.visibility import Visible
from memory.actions import remember as remembering
from memory.actions.datasets import create_dataset
from memory.api.common import Naming, one, validated
from memory.api.documents import DocumentIn, new_document
from memory.auditing.why import explain
from memory.errors import RefusalError
from memory.jobs.run import wait_for
from memory.models import Dataset, Job, Role
from memory.shapes import conflicts_out, job_out, shape
from operations.erasing import forgetting
from operations.mcp import replies
from sessions_app.api import RecallIn, answer_given_to
from sessions_app.privacy import visible_for
from sessions_app.shapes import RatingOut
from sessions_app.turns import Turn, take_turn

LISTED = 20

caller: ContextVar[User] = ContextVar("caller")

DatasetName = Annotated[str | None, Field(description="Which memory. Leave it out if the key has only one.")]
EndUser = Annotated[str | None, Field(description="Who you are talking to. What each says is private to them.")]


def remember(
    text: Annotated[str, Field(description="As it was said or written, in full sentences. Do not summarise it.")],
    dataset: DatasetName = None,
    source: Annotated[str | None, Field(description="Where it comes from, to be shown in citations.")] = None,
    speaker: Annotated[str | None, Field(description='Who says it, and so who "I" is.')] = None,
    observed_at: Annotated[str | None, Field(description="When it was said, if not now, as 2025-03-31.")] = None,
    external_id: Annotated[str | None, Field(description="Sent again, it replaces the old version.")] = None,
    end_user: EndUser = None,
    shared: Annotated[bool, Field(description="With `end_user`: they want everybody to see it.")] = False,
    wait: Annotated[bool, Field(description="False returns before the text is checked: for a long one.")] = True,
) -> replies.Remembered:
    """Store what a person or a document says, and check it against what is known. The receipt lists its facts, the
    conflicts that they are in, and what they replaced. Tell the user about a conflict. To correct something, send the
    correction in the user's words. Do not store your own guesses."""
    given = {"text": text, "source": source, "speaker": speaker, "observed_at": observed_at, "external_id": external_id}
    whose = {"end_user": end_user or None, "shared": shared}
    document, user = new_document(validated(DocumentIn, given | whose)), caller.get()
    if dataset and dataset.isprintable() and user.has_perm(CREATE_DATASETS) and not _exists(dataset):
        create_dataset(dataset, user)
    opened = _open(dataset, Role.MEMBER)
    job = remembering.remember(opened, [document], user)
    job = wait_for(job) if wait else job
    if job.state == Job.State.CANCELLED:
        raise ToolError("Somebody cancelled its job, so the text is not remembered.")
    if job.state == Job.State.FAILED:
        raise ToolError(f"The text is kept, but could not be checked. Send it again to retry. {job.error}")
    reply = shape(replies.Remembered, job_out(job, visible_for(opened, user, end_user)), dataset=opened.name)
    if reply.receipt:
        del reply.receipt.facts[LISTED:]
    return reply


def recall(
    query: Annotated[str, Field(description="A question, in the user's words.")],
    dataset: DatasetName = None,
    session_id: Annotated[str | None, Field(description="From an earlier reply, to go on with that talk.")] = None,
    end_user: EndUser = None,
    only_context: Annotated[bool, Field(description="Return the ranked facts and `prompt`, with no answer.")] = False,
    token_budget: Annotated[int | None, Field(description="With `only_context`: the most that `prompt` takes.")] = None,
    top_k: Annotated[int | None, Field(description="How many facts `context` may hold: 10, or up to 100.")] = None,
    as_of: Annotated[str | None, Field(description="Answer from what was believed then, as 2025-03-31.")] = None,
) -> replies.Recalled:
    """Answer a question from memory, with citations. Status `conflict` means that sources disagree: give the user
    every side with its source, and do not pick one. `unknown` means that memory does not say: do not guess."""
    asked = {"query": query, "session_id": session_id, "end_user": end_user, "only_context": only_context}
    turn = Turn(**dict(validated(RecallIn, {**asked, "token_budget": token_budget, "top_k": top_k, "as_of": as_of})))
    return replies.Recalled.model_validate(take_turn(_open(dataset, Role.READER), caller.get(), turn))


def conflicts(
    dataset: DatasetName = None,
    status: Literal["open", "suspected", "resolved", "dismissed"] = "open",
    limit: Annotated[int, Field(ge=1, le=100)] = LISTED,
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0,
    end_user: EndUser = None,
) -> replies.Disputes:
    """List the points on which sources disagree, newest first, each with its sides and the reason."""
    visible = _visible(dataset, end_user)
    found = visible.in_status(visible.conflicts, status).order_by("-pk")
    page = conflicts_out(found[offset : offset + limit], visible)
    return replies.Disputes.model_validate({"items": page, "count": found.count()})


def why(
    belief_id: Annotated[int, Field(description="A fact's `id`, or a citation's `belief_id`.")],
    dataset: DatasetName = None,
    end_user: EndUser = None,
) -> replies.Explained:
    """Show the evidence that keeps a belief alive, or what superseded or refuted it, down to the quoted passages."""
    visible = _visible(dataset, end_user)
    (belief,) = visible.seen([one(visible.beliefs, belief_id)])
    return shape(replies.Explained, belief, why=explain(belief, visible))


def rate(
    qa_id: Annotated[int, Field(description="From `recall`.")],
    score: Annotated[int, Field(description="From 1 (bad) to 5 (good).")],
    dataset: DatasetName = None,
    text: Annotated[str | None, Field(description="The user's comment.")] = None,
    reason: Annotated[
        Literal["wrong", "outdated", "irrelevant"] | None,
        Field(description="With a score of 3 or less. Wrong or outdated puts the facts before an analyst."),
    ] = None,
) -> RatingOut:
    """Pass on the user's opinion of an answer. It steers which facts rank first, and never changes what is believed:
    to correct a fact, use `remember`. Rating an answer again replaces the first rating."""
    rating = validated(RatingIn, {"score": score, "text": text, "reason": reason})
    answer = answer_given_to(caller.get(), _open(dataset, Role.READER), qa_id)
    return ratings.rate(answer, rating.score, rating.text or "", rating.reason or "")


def forget(
    fact_id: Annotated[int, Field(ge=1, lt=2**63, description="A fact's `id`, from `recall` or `remember`.")],
    dataset: DatasetName = None,
    end_user: EndUser = None,
    preview: Annotated[bool, Field(description="Say what would go, and erase nothing.")] = False,
) -> replies.Forgotten:
    """Erase one fact that this user told you, for good, when they ask you to forget it. The rest of their message
    stays. Find it with `recall` and `only_context`, and ask the user if several could be meant. Tell them what was
    forgotten. To correct a fact, use `remember` instead."""
    naming = validated(Naming, {"end_user": end_user or None})
    visible = visible_for(_open(dataset, Role.MEMBER), caller.get(), naming.end_user)
    forgetter = Forgetter(visible, for_end_user=bool(end_user))
    text, still_stated = one(visible.beliefs, fact_id).text, forgetter.others_state(fact_id)
    revised = forgetting.forget(forgetter, [fact_id], preview=preview)
    return replies.Forgotten(text=text, revision=revised.revision, still_stated=still_stated)


def _visible(name: str | None, end_user: str | None) -> Visible:
    naming = validated(Naming, {"end_user": end_user or None})
    return visible_for(_open(name, Role.READER), caller.get(), naming.end_user)


def _exists(name: str) -> bool:
    return Dataset.objects.filter(name=name).exists()


def _open(name: str | None, needed: Role) -> Dataset:
    user = caller.get()
    if not name:
        names = list(datasets_of(user).values_list("name", flat=True)[:LISTED])
        if len(names) != 1:
            known = f"This key has: {', '.join(names)}." if names else "This key has none yet."
            creates = " `remember` creates one that is new." if user.has_perm(CREATE_DATASETS) else ""
            raise RefusalError("dataset", f"Name one in `dataset`. {known}{creates}")
        name = names[0]
    return open_dataset(user, name, needed)
