"""A run of passages as a language model is shown it, and the way back from its quotes."""

from collections.abc import Sequence

from language.blocks import Kind
from language.engine.protocols import Passage
from language.llm import grounding
from language.words import terms

LEAD_IN_CHARACTERS = 300


class Excerpt:
    """The run must have a passage that may state something. An assistant's words are left out."""

    def __init__(self, run: Sequence[Passage]) -> None:
        self.run = run
        shown = [passage for passage in run if passage.may_state or passage.block.kind == Kind.HEADING]
        speakers = {passage.surroundings.speaker for passage in shown}
        self.text, self._spans = "", list[tuple[int, int, Passage]]()
        for previous, passage in zip([None, *shown], shown, strict=False):
            if previous and previous.block is passage.block:
                self.text += " "
            else:
                speaker = passage.surroundings.speaker if len(speakers) > 1 else ""
                self.text += "\n" * bool(previous) + (f"{speaker}: " if speaker else "")
            start, self.text = len(self.text), self.text + passage.worded
            self._spans += [(start, len(self.text), passage)] * passage.may_state
        first = shown[0].surroundings
        self.before = "\n".join(filter(None, [*first.headings, first.before[-LEAD_IN_CHARACTERS:]]))
        said_on = first.said_on.isoformat() if first.said_on else ""
        given = {"speaker": first.speaker * (len(speakers) == 1), "said_on": said_on, "before": self.before}
        self.material = {name: value for name, value in (given | {"text": self.text}).items() if value}

    def quoted(self, quote: str, statement: str) -> list[Passage]:
        """The passages that a quote touches, whole, since a part can lose an "if" or a "not". The one that is most like
        the statement comes first."""
        place = grounding.locate(quote, self.text)
        touched = [passage for start, end, passage in self._spans if place and start < place[1] and place[0] < end]
        said = set(terms(statement))
        return sorted(touched, key=lambda passage: -len(said & set(terms(passage.worded))))
