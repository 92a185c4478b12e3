"""Train the section reader: python -m training.sections --public FOLDER"""

from language.engine import hub
from training import section_examples
from training.encoder import SpanHead
from training.reader import start_from_base
from training.trainer import Recipe, Trainer, command_line

RECIPE = Recipe(hub.READER, frozen=2, depth=6, classes=("answers", "miss"), rate=4e-4)


def main() -> None:
    options = command_line(__doc__, hub.WEIGHTS / "sections.safetensors", passes=1.3)
    trainer = Trainer(RECIPE, SpanHead, options)
    start_from_base(trainer.head, RECIPE.classes)
    trainer.train([*section_examples.labelled(), *section_examples.mined(options.public)])


if __name__ == "__main__":
    main()
