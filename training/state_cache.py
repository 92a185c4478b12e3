"""The output of an encoder's frozen layers, computed once for each pair of texts and kept on disk."""

import hashlib
import logging
import uuid
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from language.engine.transformer import Tokens, batches
from training.encoder import Encoder, parts_of

SHARD_ROWS = 500

log = logging.getLogger(__name__)


def frozen_states(encoder: Encoder, frozen: int, rows: Sequence[Tokens], cache: Path) -> list[Tensor]:
    """For each row, its states after the first `frozen` layers, in half precision."""
    folder = cache / f"{encoder.name.replace('/', '--')}-{frozen}"
    folder.mkdir(parents=True, exist_ok=True)
    known = {key: states for shard in folder.glob("*.safetensors") for key, states in load_file(shard).items()}
    keys = [hashlib.sha256(repr(row.ids).encode()).hexdigest()[:24] for row in rows]
    missing = sorted(
        {key: row for key, row in zip(keys, rows, strict=True) if key not in known}.items(),
        key=lambda item: len(item[1].ids),
    )
    for start in range(0, len(missing), SHARD_ROWS):
        log.info("caching %d of %d", start, len(missing))
        shard = _compute(encoder, frozen, missing[start : start + SHARD_ROWS])
        unfinished = folder / f"{uuid.uuid4().hex}.part"
        save_file(shard, unfinished)
        unfinished.rename(unfinished.with_suffix(".safetensors"))
        known |= shard
    return [known[key] for key in keys]


@torch.no_grad()
def _compute(encoder: Encoder, frozen: int, items: Sequence[tuple[str, Tokens]]) -> dict[str, Tensor]:
    found = {}
    for batch in batches([len(row.ids) for _, row in items]):
        rows = [items[index][1] for index in batch]
        states = encoder.run(encoder.embed(rows), parts_of(rows), range(frozen))
        for index, row, padded in zip(batch, rows, states, strict=True):
            found[items[index][0]] = padded[: len(row.ids)].half()
    return found
