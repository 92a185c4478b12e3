"""Train the small reader, which skims what a search finds: python -m training.reader --public FOLDER"""

import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor

from language.engine import hub
from training.answering import marked, prose, written
from training.answering.labelling import CLASSES
from training.encoder import SpanHead
from training.examples import Example, dice
from training.trainer import Item, Recipe, Trainer, command_line

RECIPE = Recipe(hub.READER, frozen=3, depth=6, classes=CLASSES)
LOSSES = "reader-losses.json"

# Untrained, the head does what the base model does: it answers when a span beats declining.
FIRST_BIAS = {"answers": 0.5, "yes": -3.0, "no": -3.0, "leads": -1.5, "disputes": -2.0}
FIRST_MARGIN_WEIGHT = {"answers": 0.3, "leads": 0.1, "disputes": 0.1}

# The share kept of the kinds that are plentiful.
KEPT = {
    **dict.fromkeys(["earlier", "later"], 0.3),
    **dict.fromkeys(["agrees", "differs", "source", "source-miss", "stands", "contested-miss"], 0.38),
    **dict.fromkeys(["detour", "overshoot", "unanchored", "page", "page-miss", "snippet"], 0.5),
    **dict.fromkeys(["absent-miss", "ordinary-miss", "article", "article-miss", "conflict"], 0.6),
    **dict.fromkeys(["chain-answers", "chain-leads", "single", "near-miss"], 0.6),
}


class Watched(Trainer):
    """Keeps each example's loss, by which the large model's examples are chosen."""

    losses: dict[str, float]

    def train(self, examples: Sequence[Example]) -> None:
        self.losses = {}
        super().train(examples)
        (self.options.cache / LOSSES).write_text(json.dumps(self.losses), encoding="utf-8")

    def _losses(self, batch: Sequence[Item]) -> Tensor:
        losses = super()._losses(batch)
        self.losses |= {key_of(item.example): item.loss for item in batch}
        return losses


def key_of(example: Example) -> str:
    return str(zlib.crc32(f"{example.first}\n{example.second}".encode()))


def kind_of(example: Example) -> str:
    return example.kind.partition("/")[0]


def all_examples(public: Path) -> list[Example]:
    return [*written.examples(), *prose.examples(public), *marked.examples(public)]


def thinned(examples: Sequence[Example], kept: Mapping[str, float]) -> list[Example]:
    return [each for each in examples if dice(each.first, each.second).random() < kept.get(kind_of(each), 1)]


@torch.no_grad()
def start_from_base(head: SpanHead, classes: tuple[str, ...]) -> None:
    with safe_open(Path(hub.locate(RECIPE.base)) / "model.safetensors", framework="pt") as file:
        head.ends.load_state_dict({name: file.get_tensor(f"qa_outputs.{name}") for name in ("weight", "bias")})
    head.classify.bias.copy_(torch.tensor([FIRST_BIAS.get(name, 0) for name in classes]))
    head.from_margin.copy_(torch.tensor([FIRST_MARGIN_WEIGHT.get(name, 0) for name in classes]))


def main() -> None:
    options = command_line(__doc__, hub.WEIGHTS / "reader.safetensors", passes=1.0)
    trainer = Watched(RECIPE, SpanHead, options)
    start_from_base(trainer.head, RECIPE.classes)
    trainer.train(thinned(all_examples(options.public), KEPT))


if __name__ == "__main__":
    main()
