"""What the chat says to a message that asks nothing."""

from collections.abc import Sequence

from memory.models import Conflict, Job
from memory.shapes import JobOut
from sessions_app.models import Guidance
from sessions_app.shapes import GuidanceOut

NOT_REMEMBERED = "That was not remembered: it takes the member role to add to this dataset."
NOT_READ = "That message could not be read for guidance or facts, so nothing in it was kept."
GUIDANCE_NOT_KEPT = "Some guidance in that message could not be kept. Say it again to make it last."
NOTHING_TO_RESHAPE = "Put that together with a question, and it will shape that answer only."
NOTHING_KEPT = "That was not kept as guidance. To make it last, say that it holds from now on."
SMALL_TALK = "Ask me anything that this dataset knows, or tell me how you like your answers."
SECTION_NOUNS = {"goals": "a goal", "rules": "a rule", "preferences": "a preference", "lessons_learned": "a lesson"}


def of_guidance(learned: Sequence[GuidanceOut], superseded: Sequence[Guidance]) -> str:
    lines = [f"Noted as {SECTION_NOUNS[entry.section]}: “{entry.content}”" for entry in learned]
    if superseded:
        lines.append(f"That replaces {'an earlier entry' if len(superseded) == 1 else 'some earlier entries'}.")
    return "\n".join(lines)


def of_statement(job: JobOut) -> str:
    if job.state == Job.State.CANCELLED:
        return "That was not remembered: its job was cancelled."
    if job.state != Job.State.DONE or job.receipt is None:
        return f"That is stored, but its check failed: {job.error}"
    if any(conflict.status == Conflict.Status.SUSPECTED for conflict in job.receipt.conflicts):
        return "Remembered. It may clash with something said earlier. Which is right?"
    return "Remembered."


def of_secrets(count: int) -> str:
    were = "A secret in that message was" if count == 1 else f"{count} secrets in that message were"
    return f"{were} masked. Tokens, private keys and passwords in URLs are never kept."
