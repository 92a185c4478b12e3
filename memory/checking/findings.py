"""What a check found for one passage, before anything is written."""

from dataclasses import dataclass, field

from language.engine.protocols import Judgement, Vectors, Verdict
from memory.models import Dataset, Document, Passage, Policy


@dataclass(frozen=True)
class Clash:
    earlier: Passage
    later: Passage
    judgement: Judgement

    def replaces(self, dataset: Dataset) -> bool:
        """Whether the later passage retires the earlier, under the dataset's policy."""
        if self.judgement.confidence < dataset.effect_threshold or dataset.policy == Policy.REVIEW:
            return False
        return self.judgement.verdict == Verdict.UPDATE or dataset.policy == Policy.LATEST or self.is_change_of_mind

    @property
    def is_change_of_mind(self) -> bool:
        speaker = self.later.document.speaker.casefold()
        about_self = self.earlier.about_speaker and self.later.about_speaker
        return about_self and bool(speaker) and speaker == self.earlier.document.speaker.casefold()


@dataclass
class Findings:
    passage: Passage
    vector: Vectors
    twin: Passage | None = None  # Another passage that states the same fact.
    clashes: list[Clash] = field(default_factory=list)
    discredits: list[tuple[Document, Judgement]] = field(default_factory=list)

    def other(self, clash: Clash) -> Passage:
        return clash.earlier if clash.later is self.passage else clash.later
