"""Train the local reader: python -m training.reader --public FOLDER"""

from pathlib import Path

import torch
from safetensors import safe_open

from language.engine import hub
from training import reader_examples
from training.encoder import SpanHead
from training.trainer import Recipe, Trainer, command_line

RECIPE = Recipe(hub.READER, frozen=3, depth=6, classes=("answers", "yes", "no", "leads", "miss"))

# Untrained, the head does what the base model does: it answers when a span beats declining.
FIRST_BIAS = {"answers": 0.5, "yes": -3.0, "no": -3.0, "leads": -1.5}
FIRST_MARGIN_WEIGHT = {"answers": 0.3, "leads": 0.1}


@torch.no_grad()
def start_from_base(head: SpanHead, classes: tuple[str, ...]) -> None:
    with safe_open(Path(hub.locate(RECIPE.base)) / "model.safetensors", framework="pt") as file:
        head.ends.load_state_dict({name: file.get_tensor(f"qa_outputs.{name}") for name in ("weight", "bias")})
    head.classify.bias.copy_(torch.tensor([FIRST_BIAS.get(name, 0) for name in classes]))
    head.from_margin.copy_(torch.tensor([FIRST_MARGIN_WEIGHT.get(name, 0) for name in classes]))


def main() -> None:
    options = command_line(__doc__, hub.WEIGHTS / "reader.safetensors", passes=1.8)
    examples = [*reader_examples.labelled(), *reader_examples.mined(options.public)]
    trainer = Trainer(RECIPE, SpanHead, options)
    start_from_base(trainer.head, RECIPE.classes)
    trainer.train(examples)


if __name__ == "__main__":
    main()
