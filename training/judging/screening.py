"""Trains the screen on what the search finds, and says what each of the two stages keeps."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from language.engine.protocols import Embedder, Pair, Vectors
from language.judging.screen import featured, log_odds, passing
from training.judging.folders import Read
from training.judging.searching import searched

HIDDEN, STEPS, BATCH, RATE, DECAY = 48, 4000, 1024, 4e-3, 0.05
WANTED = "ud="
"""The marks that must reach the judge. `=` is a whole statement said again in other words."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidates:
    """All the pairs that searching one folder gives."""

    read: Read
    places: list[tuple[int, int]]  # Of the earlier claim and the later.
    kinds: list[str]  # The mark on each, if any.
    rows: Vectors

    def pair(self, at: int) -> Pair:
        earlier, later = self.places[at]
        return self.read.claims[earlier].statement, self.read.claims[later].statement

    def screened(self, weights: dict[str, Vectors] | None = None) -> tuple[Vectors, list[int]]:
        """Each pair's chance, and the places of those that go on to the judge."""
        chances = 1 / (1 + np.exp(-log_odds(self.rows, weights)))
        laters = np.array([later for _, later in self.places])
        groups = np.split(np.arange(len(laters)), np.flatnonzero(np.diff(laters)) + 1)
        return chances, [int(group[at]) for group in groups for at in passing(chances[group].tolist())]


def candidates(read: Read, embedder: Embedder) -> Candidates | None:
    found, kinds = list(searched(read, embedder)), read.kinds()
    if not found:
        return None
    places = [(other, each.claim) for each in found for other in each.others]
    rows = np.vstack([rows for rows, _ in featured([each.search for each in found])])
    return Candidates(read, places, [kinds.get(each, "") for each in places], rows)


def train(everything: Sequence[Candidates], seed: int) -> dict[str, Vectors]:
    torch.manual_seed(seed)
    used = [each for each in everything if not each.read.is_held_aside]
    kinds = np.array([kind for each in used for kind in each.kinds])
    is_known = ~np.isin(kinds, ["?", "s"])
    rows = torch.from_numpy(np.vstack([each.rows for each in used])[is_known])
    is_wanted = torch.from_numpy(np.isin(kinds[is_known], list(WANTED)))
    centre, spread = rows.mean(0), rows.std(0) + 0.05
    rows = (rows - centre) / spread
    # Each batch is a quarter wanted pairs, though they are far rarer. The last bias undoes that.
    sides = [is_wanted.nonzero()[:, 0], (~is_wanted).nonzero()[:, 0]]
    sizes = [BATCH // 4, BATCH - BATCH // 4]
    network = nn.Sequential(nn.Linear(rows.shape[1], HIDDEN), nn.ReLU(), nn.Dropout(0.15), nn.Linear(HIDDEN, 1))
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY)
    pace = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for _ in range(STEPS):
        batch = torch.cat([side[torch.randint(len(side), (size,))] for side, size in zip(sides, sizes, strict=True)])
        nn.functional.binary_cross_entropy_with_logits(network(rows[batch])[:, 0], is_wanted[batch].float()).backward()
        optimiser.step()
        optimiser.zero_grad()
        pace.step()
    bias = network[-1].bias + np.log(len(sides[0]) / len(sides[1]) * sizes[1] / sizes[0])
    tensors = {"centre": centre, "spread": spread, "hidden": network[0].weight.T, "shift": network[0].bias}
    tensors |= {"out": network[-1].weight[0], "bias": bias}
    return {name: each.detach().contiguous().numpy() for name, each in tensors.items()}


def report(everything: Sequence[Candidates], weights: dict[str, Vectors] | None = None) -> None:
    """On what was held aside."""
    for origin in dict.fromkeys(each.read.origin for each in everything):
        marked, found, kept, claims = Counter[str](), Counter[str](), Counter[str](), 0
        for each in (each for each in everything if each.read.origin == origin and each.read.is_held_aside):
            marked.update(mark.kind for mark in each.read.marks)
            found.update(each.kinds)
            kept.update(each.kinds[at] for at in each.screened(weights)[1])
            claims += len(each.read.claims)
        stages = (f"{kind}: {marked[kind]}, found {found[kind]}, kept {kept[kind]}" for kind in WANTED if marked[kind])
        log.info("%s, %.2f pairs a claim. %s", origin, kept.total() / max(claims, 1), "; ".join(stages))
