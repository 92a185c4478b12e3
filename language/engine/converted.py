"""Keeping each model's ONNX graph on disk, beside the hub's downloads, so that later starts are quick."""

import hashlib
import logging
import uuid
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import cached_assets_path

from language.engine import layers
from language.engine.checkpoint import Checkpoint

log = logging.getLogger(__name__)


def graph_of(checkpoint: Checkpoint, depths: Sequence[int], job: str, open_to: range) -> Path | bytes:
    """The file's name holds a digest of all that the graph is made from, so a stale one is never used."""
    recipe = f"{checkpoint.folder} {checkpoint.adapter_digest} {depths} {open_to}".encode()
    recipe += Path(layers.__file__).read_bytes()
    try:
        path = cached_assets_path("revisor", job) / f"{hashlib.sha256(recipe).hexdigest()[:24]}.onnx"
        if not path.exists():
            unfinished = path.with_name(f"{uuid.uuid4().hex}.part")
            unfinished.write_bytes(layers.Layers(checkpoint, depths, open_to).serialised())
            unfinished.replace(path)
    except OSError as error:
        log.warning("The converted %s model cannot be kept, so each start converts it again: %s", job, error)
        return layers.Layers(checkpoint, depths, open_to).serialised()
    return path
