"""Questions on whole folders and chats. The misses are what the server's search turns up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from language.answering.question import asks_whether
from language.engine.protocols import Statement
from language.words import terms
from memory.search.index import Index
from training import marks, public
from training.answering.labelling import example
from training.examples import DATA, Example, dice, read_rows, some
from training.judging import folders
from training.judging.folders import Placed, Read

NEAREST, NEAREST_LATER = 3, 5
NEAR_PASSAGES = 2  # A change often takes several sentences, of which one is marked.
OPPOSITE = {"yes": "no", "no": "yes"}
NAMED_SHARE = 0.7


def examples(folder: Path) -> Iterator[Example]:
    rows = read_rows(DATA / "questions" / "whether.jsonl")
    whether = {(row["question"], row["later"]): row["answer"] for row in rows}
    for marked, read in everything(folder):
        asked = Asked(marked, read, whether)
        for question in marked.questions:
            yield from asked.examples(question)


def everything(folder: Path) -> Iterator[tuple[marks.Folder, Read]]:
    for path in (*sorted((DATA / "marked" / "folders").glob("*.txt")), *sorted((folder / "marked").glob("*.txt"))):
        yield from ((each, folders.read(each, "folder")) for each in marks.load(path))
    for path in sorted((DATA / "marked" / "chats").glob("*.txt")):
        yield from ((each, folders.chat(each)) for each in marks.load(path))


class Asked:
    """One folder, indexed as the server would index it."""

    def __init__(self, marked: marks.Folder, read: Read, whether: dict[tuple[str, str], str]) -> None:
        self.marked, self.read, self.whether = marked, read, whether
        self.placed = dict(zip(marked.marks, read.marks, strict=True))
        self.statements = [each.statement for each in read.claims]
        self.vectors, self.index = public.placed(self.statements), Index()
        for at, (each, vector) in enumerate(zip(self.statements, self.vectors, strict=True)):
            self.index.put(at, each.text, vector, "alive", around=each.surroundings.words)
        self.changes = {mark.later[0] for mark in read.marks if mark.later and mark.kind in "ucta"}

    def examples(self, question: marks.Question) -> Iterator[Example]:
        text = self._as_asked(question.text)
        vector = public.embed([text])[0]
        ranked = [at for at, _ in self.index.nearest(text, vector, ["alive"], len(self.statements))]
        if question.mark:
            yield from self._contested(question, text, ranked)
        elif not question.answer:
            yield from self._misses(text, ranked[:NEAREST], "absent")
        elif holding := [at for at in ranked if _holds(self.statements[at], question.answer)]:
            others = [at for at in ranked if at not in holding]
            yield self._example(text, holding[0], question.answer, "ordinary")
            yield from self._misses(text, others[: NEAREST - 1], "ordinary")
            if not any(holding[0] in mark.earlier for mark in self.read.marks if mark.kind in "ud"):
                yield from self._leaving(text, holding[0], [at for at in ranked if at != holding[0]], 2)

    def _contested(self, question: marks.Question, text: str, ranked: list[int]) -> Iterator[Example]:
        mark, placed = self.marked.marks[question.mark or ""], self.placed[question.mark or ""]
        if not (mark.earlier and placed.earlier and placed.later):
            return
        old, new = placed.earlier[0], placed.later[0]
        was, now = mark.earlier.words, mark.later.words
        if asks_whether(question.text) and (answer := self.whether.get((question.text, now))):
            was, now = OPPOSITE[answer], answer
        yield self._example(text, old, was, "earlier")
        yield self._example(text, new, now, "later")
        change = self._example(text, new, now, question.kind, old)
        yield replace(change, label="disputes", also=()) if mark.kind == "d" else change
        values = (mark.earlier.words, mark.later.words)
        apart = [at for at in ranked if self._is_apart(at, placed, values)]
        yield from self._misses(text, apart[:1], "contested")
        yield from self._leaving(text, old, apart, 1)

    def _leaving(self, text: str, answer: int, ranked: Sequence[int], count: int) -> Iterator[Example]:
        """Later statements that leave an answer as it is. Those that change something else are the hardest."""
        later = [at for at in ranked if at > answer and not self.read.stand_together(at, answer)]
        to_question = self.index.closeness(text, public.embed([text])[0], later)
        to_answer = self.index.closeness(self.statements[answer].text, self.vectors[answer], later)
        scored = sorted(zip(to_question, to_answer, later, strict=True), key=lambda each: -each[0] - each[1])
        nearest = [at for *_, at in scored[: 2 * NEAREST_LATER]]
        changing = [at for at in nearest if at in self.changes][:1]
        chosen = [*changing, *nearest[:1], *some(nearest[1:NEAREST_LATER], 1, dice(text))]
        for at in list(dict.fromkeys(chosen))[: count + len(changing)]:
            yield self._example(text, at, None, "stands", answer)

    def _is_apart(self, at: int, placed: Placed, values: Sequence[str]) -> bool:
        claim, end = self.read.claims[at], self.read.claims[placed.later[0]]
        is_near = claim.file == end.file and abs(claim.passage - end.passage) <= NEAR_PASSAGES
        ends = {*placed.earlier, *placed.later}
        linked = (mark for mark in self.read.marks if mark.kind in "uds" and ends & {*mark.earlier, *mark.later})
        return not (
            (is_near and not end.statement.surroundings.header)
            or any(at in (*mark.earlier, *mark.later) for mark in linked)
            or any(_holds(claim.statement, value) for value in values)
        )

    def _misses(self, text: str, places: Sequence[int], kind: str) -> Iterator[Example]:
        return (self._example(text, at, None, f"{kind}-miss") for at in places)

    def _example(self, text: str, at: int, value: str | None, kind: str, earlier: int | None = None) -> Example:
        before = None if earlier is None else self.statements[earlier]
        return example(text, self.statements[at], value, self.marked.name, f"{kind}/{self.read.origin}", before)

    def _as_asked(self, question: str) -> str:
        """The server names the asker in a question about themselves."""
        name = self.statements[0].surroundings.speaker if self.read.origin == "chat" and self.statements else ""
        if not name or dice(question, name).random() >= NAMED_SHARE:
            return question
        for said, named in ((r"\b[Mm]y\b", f"{name}'s"), (r"\b(?:I|me)\b(?!['’])", name)):
            question = re.sub(said, named, question)
        return question


def _holds(statement: Statement, words: str) -> bool:
    wanted = set(terms(words))
    return words.casefold() in statement.text.casefold() and wanted <= set(terms(statement.text))
