"""A pretrained encoder's files: its shape, its weights and its table of tokens."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from language.engine import hub
from language.engine.protocols import Vectors

FAMILIES = {"bert": "bert.", "roberta": "roberta.", "deberta-v2": "deberta."}
"""The kinds of encoder that can be run, each with the prefix that its weights may have."""

TOKEN_TABLE = "embeddings.word_embeddings.weight"


class Checkpoint:
    """`adapter` holds low-rank changes, which are merged into the weights as they are read."""

    def __init__(self, name: str, adapter: Mapping[str, Vectors] | None = None) -> None:
        self.name, self.folder = name, Path(hub.locate(name))
        self.config = json.loads((self.folder / "config.json").read_text(encoding="utf-8"))
        self.family: str = self.config["model_type"]
        self._adapter = adapter or {}
        self._file = safe_open(self.folder / "model.safetensors", "np")
        self._keys = {key.removeprefix(FAMILIES[self.family]): key for key in self._file.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> Vectors:
        tensor: Vectors = self.stored(name).astype(np.float32)
        adapted = name.removesuffix(".weight").replace("encoder.layer.", "layers.")
        if f"{adapted}.up" in self._adapter:
            tensor += self._adapter[f"{adapted}.up"] @ self._adapter[f"{adapted}.down"]
        return tensor

    def stored(self, name: str) -> NDArray[np.floating]:
        return np.asarray(self._file.get_tensor(self._keys[name]))

    def weights(self, name: str) -> tuple[Vectors, Vectors]:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    @property
    def adapter_digest(self) -> str:
        return hashlib.sha256(b"".join(self._adapter[name].tobytes() for name in sorted(self._adapter))).hexdigest()


@cache
def token_table(name: str) -> NDArray[np.floating]:
    """Mapped from its file, since it is large and most of its rows are never used."""
    path = Checkpoint(name).folder / "model.safetensors"
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        table = next(each for key, each in json.loads(file.read(size)).items() if key.endswith(TOKEN_TABLE))
    kind = {"F16": np.float16, "F32": np.float32}[table["dtype"]]
    return np.asarray(np.memmap(path, kind, "r", 8 + size + table["data_offsets"][0], tuple(table["shape"])))
