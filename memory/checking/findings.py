"""What a check found for one claim, before anything is written."""

from dataclasses import dataclass, field
from typing import NamedTuple

from language.engine.protocols import Judgement, Vectors, Verdict
from memory.models import Claim, Dataset, Document, Policy


@dataclass(frozen=True)
class Clash:
    earlier: Claim
    later: Claim
    judgement: Judgement

    @property
    def end_user_id(self) -> int | None:
        """To whom it is private, if either side is."""
        return self.earlier.document.end_user_id or self.later.document.end_user_id

    def replaces(self, dataset: Dataset) -> bool:
        """Whether the later claim retires the earlier, under the dataset's policy."""
        if self.judgement.confidence < dataset.effect_threshold or dataset.policy == Policy.REVIEW:
            return False
        return self.judgement.verdict == Verdict.UPDATE or dataset.policy == Policy.LATEST or self.is_change_of_mind

    @property
    def is_change_of_mind(self) -> bool:
        speaker = self.later.document.speaker.casefold()
        about_self = self.earlier.about_speaker and self.later.about_speaker
        is_one_sender = self.earlier.document.sent_for_id == self.later.document.sent_for_id
        return about_self and is_one_sender and bool(speaker) and speaker == self.earlier.document.speaker.casefold()


class FarEnds(NamedTuple):
    """Two claims that each clash with a third."""

    one: Claim
    other: Claim
    chance: float  # That they do so on one point.


@dataclass
class Findings:
    claim: Claim
    vector: Vectors
    twin: Claim | None = None  # Another claim that states the same fact.
    clashes: list[Clash] = field(default_factory=list)
    far_ends: list[FarEnds] = field(default_factory=list)
    discredits: list[tuple[Document, Judgement]] = field(default_factory=list)

    def other(self, clash: Clash) -> Claim:
        return clash.earlier if clash.later is self.claim else clash.later
