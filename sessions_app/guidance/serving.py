"""Choosing the entries that an answer gets, acting on them, and saying which were applied."""

from collections.abc import Collection, Sequence

from language.llm.endpoint import Task
from language.words import terms
from memory.access.visibility import Visible
from memory.engine import is_local
from memory.recalling.reply import Reply
from memory.shapes import shape
from sessions_app.guidance.arranging import looped
from sessions_app.guidance.directives import Directive, any_clash, directives_in, vocabulary_of
from sessions_app.guidance.entries import directives_of
from sessions_app.guidance.orders import Order
from sessions_app.guidance.shaping import shape_reply
from sessions_app.models import Guidance
from sessions_app.shapes import GuidanceOut, ServedGuidance
from sessions_app.tokens import tokens_in

GUIDANCE_TOKENS = 600
SECTION_RANK = {"rules": 1.0, "goals": 0.8, "preferences": 0.7, "lessons_learned": 0.4}
CONFIDENCE_SHARE, OVERLAP_SHARE, RATING_SHARE = 0.3, 0.5, 0.5

LEFT_TO_THE_CALLER = "The local engine cannot act on this. It is handed to the calling agent."
ON_A_LOOP = "This rule forms a loop with others, so it is set aside."
NOT_AT_ISSUE = "It did not shape this answer."


def serve(entries: Sequence[Guidance], question: str, budget: int = GUIDANCE_TOKENS) -> list[Guidance]:
    """The best that fit the budget, best first."""
    asked, served = set(terms(question)), []
    for entry in sorted(entries, key=lambda entry: (_rank(entry, asked), entry.pk), reverse=True):
        if (cost := tokens_in(entry.content)) <= budget:
            budget -= cost
            served.append(entry)
    return served


class Brief:
    """Some entries of guidance, with what the local engine makes of each."""

    def __init__(self, visible: Visible, entries: Sequence[Guidance], passing: Sequence[str] = ()) -> None:
        vocabulary = vocabulary_of(visible, [*(entry.content for entry in entries), *passing])
        self.entries = entries
        self.passing = [each for text in passing for each in directives_in(text, vocabulary, passing=True)]
        self._directives = {entry.pk: directives_of(entry, vocabulary) for entry in entries}
        self._looped = looped(
            [each for found in self._directives.values() for each in found if isinstance(each, Order)]
        )

    def shown(self) -> list[GuidanceOut]:
        return [self._shown(entry, self._looped) for entry in self.entries]

    def unapplied(self) -> list[ServedGuidance]:
        return [ServedGuidance(**dict(entry), applied=False) for entry in self.shown()]

    def loops(self) -> str:
        return self._loop_report(self._looped)

    def apply(self, reply: Reply, asked_for: Sequence[Directive]) -> tuple[Reply, str, list[ServedGuidance]]:
        """What is asked for in passing overrides, for this reply, the entries that it contradicts."""
        passing = [*self.passing, *asked_for]
        lasting = [each for _, found in sorted(self._directives.items()) for each in found]
        shaped = shape_reply(reply, [*(each for each in lasting if not any_clash(passing, [each])), *passing])
        served = []
        for entry in self.entries:
            shown = self._shown(entry, shaped.looped)
            applied = bool(shaped.applied.intersection(self._directives[entry.pk]))
            applied |= bool(reply.layout and reply.points) and shown.note is None  # A language model was given it.
            note = shown.note or (None if applied else NOT_AT_ISSUE)
            served.append(ServedGuidance(**dict(shown) | {"note": note}, applied=applied))
        report = self._loop_report(shaped.looped) if len(shaped.reply.points) > 1 else ""
        return shaped.reply, f"{shaped.text}\n\n{report}".strip(), served

    def _shown(self, entry: Guidance, on_a_loop: Collection[Order]) -> GuidanceOut:
        directives = self._directives[entry.pk]
        note = ON_A_LOOP if any(each in on_a_loop for each in directives) else None
        actionable = bool(directives) or not is_local(Task.ANSWER)
        return shape(GuidanceOut, entry, actionable=actionable, note=note if actionable else LEFT_TO_THE_CALLER)

    def _loop_report(self, on_a_loop: Collection[Order]) -> str:
        entries = [entry for entry in self.entries if any(each in on_a_loop for each in self._directives[entry.pk])]
        quoted = " ".join(f"“{entry.content}”" for entry in sorted(entries, key=lambda entry: entry.pk))
        return f"These rules form a loop, so they are set aside: {quoted}" if entries else ""


def _rank(entry: Guidance, asked: set[str]) -> float:
    words = set(terms(entry.content))
    overlap = len(words & asked) / max(len(words), 1)
    rating = (entry.helpful - entry.harmful) / (entry.helpful + entry.harmful + 1)
    shares = CONFIDENCE_SHARE * entry.confidence + OVERLAP_SHARE * overlap + RATING_SHARE * rating
    return SECTION_RANK[entry.section] + shares
