"""What the spotter learns from: the later end of each mark, among statements that change nothing."""

from collections.abc import Iterator, Sequence

from language.engine import hub
from language.judging.spotter import CLASSES, shown
from training.examples import Example, dice, some
from training.judging import documents, pairs
from training.judging.folders import Read
from training.trainer import Recipe

RECIPE = Recipe(hub.MINILM, frozen=0, depth=6, classes=CLASSES, rate=7e-4)
PASSES = 1.5
UNMARKED = {"folder": 45, "chat": 4, "edition": 12}
WRITTEN_SHARE = 0.15
LABELS = {"u": "change", "x": "doubt"}


def examples(reads: Sequence[Read]) -> Iterator[Example]:
    for read in (read for read in reads if read.origin in UNMARKED and not read.is_held_aside):
        marked = (mark for mark in read.marks if mark.later and not mark.is_between_editions)
        labels = {mark.later[0]: LABELS.get(mark.kind, "plain") for mark in marked}
        near_a_change = {later for (_, later), kind in read.kinds().items() if kind in "u?"}
        unmarked = [at for at in range(len(read.claims)) if at not in near_a_change]
        labels = dict.fromkeys(some(unmarked, UNMARKED[read.origin], dice(read.name)), "plain") | labels
        for at, label in labels.items():
            yield Example(*shown(read.claims[at].statement), label, read.name, read.origin)
    for pair in pairs.written():
        if dice(pair.later.text).random() < WRITTEN_SHARE * (3 if pair.label == "update" else 1):
            yield Example(*shown(pair.later), "change" if pair.label == "update" else "plain", pair.group, "written")
    for stem, scene in documents.scene_rows():
        # A scene's other statements sound like doubt on purpose. Telling them apart is the judge's work.
        for statement in (each for each in scene["statements"] if each["discredits"] is not None):
            yield Example(*shown(documents.said_in(statement)), "doubt", statement["text"], f"scenes/{stem}")
