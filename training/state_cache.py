"""The output of an encoder's frozen layers, computed once for each pair of texts and kept on disk."""

import hashlib
import logging
import uuid
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from language.engine.checkpoint import Checkpoint
from language.engine.transformer import Tokens, Transformer

SHARD_ROWS = 500

log = logging.getLogger(__name__)


def frozen_states(base: str, frozen: int, rows: Sequence[Tokens], cache: Path) -> list[Tensor]:
    """For each row, its states after the first `frozen` layers, in half precision. They are worked out in 8 bits,
    as the server does, so the adapter learns from the rounding that it will meet."""
    folder = cache / f"{base.replace('/', '--')}-{frozen}"
    folder.mkdir(parents=True, exist_ok=True)
    known = {key: states for shard in folder.glob("*.safetensors") for key, states in load_file(shard).items()}
    keys = [hashlib.sha256(repr(row.ids).encode()).hexdigest()[:24] for row in rows]
    missing = sorted(
        {key: row for key, row in zip(keys, rows, strict=True) if key not in known}.items(),
        key=lambda item: len(item[1].ids),
    )
    if not missing:
        return [known[key] for key in keys]
    lower = Transformer(Checkpoint(base), [frozen], "frozen")
    for start in range(0, len(missing), SHARD_ROWS):
        log.info("caching %d of %d", start, len(missing))
        names, tokens = zip(*missing[start : start + SHARD_ROWS], strict=True)
        shard = {name: torch.tensor(each).half() for name, each in zip(names, lower.states(tokens), strict=True)}
        unfinished = folder / f"{uuid.uuid4().hex}.part"
        save_file(shard, unfinished)
        unfinished.rename(unfinished.with_suffix(".safetensors"))
        known |= shard
    return [known[key] for key in keys]
