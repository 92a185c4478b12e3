"""Figures for a classifier's validation examples."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from training.examples import Example

BINS = 10


def calibration_error(confidence: NDArray[np.floating], right: NDArray[np.bool_]) -> float:
    """The mean gap between the confidence that was stated and the share that was right (ECE)."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return float(sum(abs((confidence - right)[bins == number].sum()) for number in range(BINS)) / len(right))


def summary(examples: Sequence[Example], chances: NDArray[np.floating], classes: Sequence[str]) -> str:
    guesses = [classes[index] for index in chances.argmax(1)]
    right = np.array(
        [guess in (example.label, *example.also) for example, guess in zip(examples, guesses, strict=True)]
    )
    confusion = Counter((example.label, guess) for example, guess in zip(examples, guesses, strict=True))
    by_origin = defaultdict(list)
    for example, hit in zip(examples, right, strict=True):
        by_origin[example.kind.partition("/")[0]].append(hit)
    error = calibration_error(chances.max(1), right)
    return "\n".join(
        [
            f"accuracy {right.mean():.3f}, calibration error {error:.3f}, on {len(right)} examples",
            ", ".join(f"{origin} {np.mean(hits):.2f} ({len(hits)})" for origin, hits in sorted(by_origin.items())),
            f"{'taken for':>12}" + "".join(f"{guess:>12}" for guess in classes),
            *(f"{label:>12}" + "".join(f"{confusion[label, guess]:>12}" for guess in classes) for label in classes),
        ]
    )
