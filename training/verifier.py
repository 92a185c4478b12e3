"""Train the verifier, which tells whether a text answers a question: python -m training.verifier --public FOLDER"""

from collections.abc import Iterator
from dataclasses import replace

from language.engine import hub
from training import reader, reader_examples
from training.encoder import Head
from training.examples import Example, dice
from training.trainer import Recipe, Trainer, command_line

RECIPE = Recipe(hub.NLI, frozen=6, depth=11, classes=reader.RECIPE.classes)

# The share kept of the kinds that are long or plentiful. This model costs twice what the reader's does.
KEPT = {
    **dict.fromkeys(["chain-answers", "chain-leads", "detour"], 0.62),
    **dict.fromkeys(["overshoot", "broken", "unanchored", "page", "page-miss"], 0.35),
}
SHORT_NAME_SHARE = 0.2


def adapted(examples: list[Example]) -> Iterator[Example]:
    """The reader's examples with the text first, as the premise that the base model expects."""
    for example in examples:
        question, text = example.first, example.second
        chance = dice(question, text, "verifier")
        if chance.random() >= KEPT.get(example.kind, 1):
            continue
        # People ask with a first name or a short one.
        full = [name for name in reader_examples.NAME.findall(question) if " " in name and name in text]
        if full and example.kind in ("single", "near-miss") and chance.random() < SHORT_NAME_SHARE:
            question = question.replace(full[0], full[0].split()[0])
        yield replace(example, first=text, second=question, spans=())


def main() -> None:
    options = command_line(__doc__, hub.WEIGHTS / "verifier.safetensors", passes=1.7)
    examples = [*reader_examples.labelled(), *reader_examples.mined(options.public)]
    Trainer(RECIPE, Head, options).train(list(adapted(examples)))


if __name__ == "__main__":
    main()
