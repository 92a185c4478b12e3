"""Train the local turn reader: python -m training.turns"""

import argparse
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

from language.engine import hub
from sessions_app.reading.protocol import Act
from training.encoder import Head
from training.examples import Example, dice
from training.trainer import Recipe, Trainer

RECIPE = Recipe(hub.NLI, frozen=5, depth=8, classes=tuple(Act))
DATA = Path(__file__).parent / "data" / "turns"
PASSES = 4.5
SLOPPY_SHARE = 0.2


def labelled() -> Iterator[Example]:
    """Each class has a file of model-labelled sentences, one to a line."""
    for act in Act:
        for sentence in (DATA / f"{act}.txt").read_text(encoding="utf-8").splitlines():
            # People type without capitals or closing marks, and the model must not depend on either.
            typed = sentence.lower().rstrip(".?!") if dice(sentence).random() < SLOPPY_SHARE else sentence
            yield Example(typed, "", act, group=sentence, kind="turns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=hub.WEIGHTS / "turns.safetensors")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "revisor-training")
    parser.add_argument("--passes", type=float, default=PASSES, help="the work to do, in passes over the examples")
    parser.add_argument("--seed", type=int, default=0)
    parser.set_defaults(resume=None)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    Trainer(RECIPE, Head, parser.parse_args()).train(list(labelled()))


if __name__ == "__main__":
    main()
