"""A pretrained encoder with a low-rank adapter and a head of our own.

Importing this module imports torch, so callers import it only when they load a model.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from memory.engine import hub

BATCH_TOKENS = 640
"""Larger batches are no faster on a CPU, and would keep another thread waiting for longer."""

CHARACTERS_PER_TOKEN = 12
"""A generous bound, used to cut huge inputs before the tokenizer spends time on them."""

LOADING = threading.Lock()
"""transformers patches global state while it loads, so two models must not load at once."""


@dataclass(frozen=True)
class Tokens:
    """A pair of texts as the encoder sees it."""

    ids: list[int]
    parts: list[int]  # 1 in the first text, 2 in the second, 0 for a separator.
    offsets: list[tuple[int, int]]


class Encoder:
    """The first `depth` layers of a DeBERTa or BERT-like model, which can be run a few layers at a time."""

    def __init__(self, name: str, depth: int, max_tokens: int) -> None:
        self.name, self.depth, self.max_tokens = name, depth, max_tokens
        folder = hub.locate(name)
        with LOADING:
            # The report would list the layers and the head that are left out on purpose.
            verbosity = transformers_logging.get_verbosity()
            transformers_logging.set_verbosity_error()
            transformers_logging.disable_progress_bar()
            try:
                self.tokenizer = AutoTokenizer.from_pretrained(folder)
                self.model = AutoModel.from_pretrained(folder, dtype=torch.float32, num_hidden_layers=depth)
            finally:
                transformers_logging.set_verbosity(verbosity)
        self.model.eval().requires_grad_(False)
        self.width: int = self.model.config.hidden_size
        self.layers = self.model.encoder.layer
        self._relative = self.model.config.model_type == "deberta-v2"

    def tokenize(self, pairs: Sequence[tuple[str, str]]) -> list[Tokens]:
        if not pairs:
            return []
        limit = self.max_tokens * CHARACTERS_PER_TOKEN
        # The tokenizer rejects lone surrogates. Each becomes one "?", which keeps the offsets true.
        firsts, seconds = (
            [text[:limit].encode(errors="replace").decode() for text in side] for side in zip(*pairs, strict=True)
        )
        batch = self.tokenizer(firsts, seconds, truncation=True, max_length=self.max_tokens)
        return [
            Tokens(row.ids, [0 if part is None else part + 1 for part in row.sequence_ids], row.offsets)
            for row in batch.encodings
        ]

    def embed(self, rows: Sequence[Tokens]) -> Tensor:
        ids = pad([torch.tensor(row.ids) for row in rows], self.tokenizer.pad_token_id)
        return self.model.embeddings(input_ids=ids)

    def run(self, states: Tensor, parts: Tensor, layers: range) -> Tensor:
        """Pass `states` through some layers. `parts` is negative at padding."""
        mask = (parts >= 0)[:, None, None, :]
        if not self._relative:
            bias = torch.zeros(mask.shape).masked_fill(~mask, torch.finfo(torch.float32).min)
            for index in layers:
                states = self.layers[index](states, bias)
            return states
        # DeBERTa projects all 512 relative positions in every layer, which costs more than a short pair does.
        # Keeping only the distances that occur gives the same result.
        table = self.model.encoder.get_rel_embedding()
        middle = len(table) // 2
        reach = min(states.shape[1], middle)
        table = table[middle - reach : middle + reach]
        distances = self.model.encoder.get_rel_pos(states)
        for index in layers:
            self.layers[index].attention.self.pos_ebd_size = reach
            states = self.layers[index](states, mask, relative_pos=distances, rel_embeddings=table)[0]
        return states


class Head(nn.Module):
    """Classifies a pair from its first token and the mean of each text."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.classify = nn.Linear(3 * width, classes)
        self.register_buffer("centre", torch.zeros(3 * width))
        self.register_buffer("spread", torch.ones(3 * width))
        self.register_buffer("temperature", torch.ones(()))

    @staticmethod
    def pool(states: Tensor, parts: Tensor) -> Tensor:
        masks = [(parts == part).unsqueeze(-1) for part in (1, 2)]
        return torch.cat([states[:, 0], *((states * mask).sum(1) / mask.sum(1).clamp(min=1) for mask in masks)], -1)

    def forward(self, states: Tensor, parts: Tensor) -> tuple[Tensor, ...]:
        """The class logits, before the temperature. A subclass may add outputs after them."""
        return (self.classify((self.pool(states, parts) - self.centre) / self.spread),)


class SpanHead(Head):
    """Also scores each token of the second text as the start and the end of a span."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.ends = nn.Linear(width, 2)
        self.from_margin = nn.Parameter(torch.zeros(classes))

    def forward(self, states: Tensor, parts: Tensor) -> tuple[Tensor, ...]:
        scores = self.ends(states)
        inside = scores.masked_fill((parts != 2).unsqueeze(-1), -1e4)
        # A SQuAD 2 model declines by pointing at the first token. The margin over that keeps what it knows.
        margin = (inside.logsumexp(1) - scores[:, 0]).sum(-1, keepdim=True).clamp(-30, 30)
        return super().forward(states, parts)[0] + margin * self.from_margin, inside[..., 0], inside[..., 1]


@dataclass(frozen=True)
class Prediction:
    chances: list[float]  # Calibrated, one for each class.
    tokens: Tokens
    token_scores: list[list[float]]  # The head's further outputs.


class AdaptedModel:
    """A weights file merged into its base model. Safe to share between threads."""

    def __init__(self, path: Path, head: type[Head]) -> None:
        with safe_open(path, framework="pt") as file:
            about, names = file.metadata(), file.keys()
            tensors = {name: file.get_tensor(name).float() for name in names}
        self.classes = about["classes"].split()
        self.encoder = Encoder(about["base"], int(about["depth"]), int(about["max_tokens"]))
        for name, down in tensors.items():
            if name.endswith(".down"):
                module = name.removesuffix(".down")
                linear = self.encoder.layers.get_submodule(module.removeprefix("layers."))
                linear.weight.data = linear.weight + tensors[f"{module}.up"] @ down
        with LOADING:
            self.head = head(self.encoder.width, len(self.classes)).eval()
        self.head.load_state_dict({name: tensors[f"head.{name}"] for name in self.head.state_dict()})
        self._lock = threading.Lock()

    def predict(self, pairs: Sequence[tuple[str, str]]) -> list[Prediction]:
        with self._lock:
            rows = self.encoder.tokenize(pairs)
        found = {}
        for batch in batches([len(row.ids) for row in rows]):
            chosen = [rows[index] for index in batch]
            with self._lock, torch.inference_mode():
                parts = parts_of(chosen)
                states = self.encoder.run(self.encoder.embed(chosen), parts, range(self.encoder.depth))
                logits, *others = self.head(states, parts)
                chances = (logits / self.head.temperature).softmax(-1).tolist()
            for at, (index, row) in enumerate(zip(batch, chosen, strict=True)):
                found[index] = Prediction(chances[at], row, [scores[at, : len(row.ids)].tolist() for scores in others])
        return [found[index] for index in range(len(rows))]


def batches(lengths: Sequence[float], budget: int = BATCH_TOKENS) -> Iterator[list[int]]:
    """Indexes into `lengths`, in batches of like length, so that little is spent on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        too_full = (len(batch) + 1) * lengths[index] > budget
        if batch and (too_full or lengths[index] > 1.5 * lengths[batch[0]]):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad(rows: Sequence[Tensor], value: float = 0) -> Tensor:
    return pad_sequence(list(rows), batch_first=True, padding_value=value)


def parts_of(rows: Sequence[Tokens]) -> Tensor:
    return pad([torch.tensor(row.parts) for row in rows], -1)
