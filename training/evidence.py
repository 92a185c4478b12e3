"""Train the model that tells which document a statement discredits, starting from the judge:
python -m training.evidence --public FOLDER --resume language/engine/weights/judge.safetensors"""

from collections.abc import Iterator

from language.engine import hub
from language.engine.protocols import Evidence
from language.judging.local import described
from language.words import terms
from training import judge, judge_examples
from training.encoder import Head
from training.examples import DATA, Example, dice, read_rows, some
from training.trainer import Trainer, command_line

BYSTANDERS = 2  # Of a scene's other documents, for each statement.


def scenes() -> Iterator[Example]:
    """Each scene has four documents, two of them easy to confuse, and statements that discredit one or none."""
    for stem, scene in (
        (path.stem, row) for path in sorted((DATA / "scenes").glob("*.jsonl")) for row in read_rows(path)
    ):
        documents = [described(Evidence(**document)) for document in scene["documents"]]
        for statement in scene["statements"]:
            text, target, kind = statement["text"], statement["discredits"], statement["kind"]
            others = [document for at, document in enumerate(documents) if at != target]
            if target is not None:
                yield Example(documents[target], text, "discredits", documents[0], f"{stem}/discredits")
            said = set(terms(text))
            nearest = max(others, key=lambda document: len(said & set(terms(document))))
            for document in (nearest, *some([each for each in others if each != nearest], BYSTANDERS - 1, dice(text))):
                yield Example(
                    document, text, "compatible", documents[0], f"{stem}/{kind if target is None else 'other'}"
                )


def main() -> None:
    options = command_line(__doc__, hub.WEIGHTS / "evidence.safetensors", passes=2)
    pairs = [each for each in judge_examples.labelled() if each.first.startswith('Document "')]
    Trainer(judge.RECIPE, Head, options).train([*pairs, *scenes()])


if __name__ == "__main__":
    main()
