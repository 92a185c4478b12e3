"""Train the local judge: python -m training.judge --public FOLDER"""

from language.engine import hub
from language.engine.protocols import Verdict
from training import judge_examples
from training.encoder import Head
from training.trainer import Recipe, Trainer, command_line

# The twelfth layer is left out: it has narrowed to the three NLI labels, and a head does better on the eleventh.
RECIPE = Recipe(hub.NLI, frozen=4, depth=11, classes=tuple(Verdict))


def main() -> None:
    options = command_line(__doc__, hub.WEIGHTS / "judge.safetensors", passes=2.3)
    examples = [*judge_examples.labelled(), *judge_examples.mined(options.public)]
    Trainer(RECIPE, Head, options).train(examples)


if __name__ == "__main__":
    main()
