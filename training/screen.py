"""Train the screen, which spares the judge the pairs that are plainly compatible:
python -m training.screen --public FOLDER"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from language.engine import hub
from language.engine.lazy import adapted_model
from training import judge_examples, public
from training.encoder import Head
from training.examples import Example, dice, some
from training.trainer import Recipe, Trainer, command_line

RECIPE = Recipe(hub.RERANKER, frozen=0, depth=6, classes=("compatible", "related"), rate=1.5e-3)

STRANGERS = 3000
AMONG_NEAREST = 4
MOST_WORDS = 20
SURELY_COMPATIBLE = 0.8


def strangers(examples: Sequence[Example]) -> Iterator[Example]:
    """The labelled pairs are hard on purpose. Most that a search brings up are not, so statements are also paired
    with their neighbours from other examples, and the judge labels those."""
    groups = {text: each.group for each in examples for text in (each.first, each.second)}
    texts = [text for text in groups if len(text.split()) <= MOST_WORDS]
    vectors, chance, pairs = public.embed(texts), dice("strangers"), []
    for at in some(range(len(texts)), STRANGERS, chance):
        nearest = [texts[row] for row in (-vectors @ vectors[at]).argsort()[:50]]
        others = [text for text in nearest if groups[text] != groups[texts[at]]][:AMONG_NEAREST]
        pairs += [(texts[at], other) for other in some(others, 1, chance)]
    judge = adapted_model("judge")
    for (first, second), found in zip(pairs, judge.predict(pairs), strict=True):
        is_compatible = found.chances[judge.classes.index("compatible")] >= SURELY_COMPATIBLE
        yield Example(first, second, "compatible" if is_compatible else "related", groups[first], "strangers")


def main() -> None:
    options = command_line(__doc__, hub.WEIGHTS / "screen.safetensors", passes=3)
    pairs = [each for each in judge_examples.labelled() if not each.first.startswith('Document "')]
    examples = [*pairs, *judge_examples.mined(options.public)]
    examples = [each if each.label == "compatible" else replace(each, label="related") for each in examples]
    Trainer(RECIPE, Head, options).train([*examples, *strangers(pairs)])


if __name__ == "__main__":
    main()
