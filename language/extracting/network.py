"""The tagger's network: a small BiLSTM on the frozen token states of the embedding model."""

import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from language.engine import hub
from language.engine.checkpoint import Checkpoint, token_table
from language.engine.transformer import Tokens, Transformer

# The middle layers know most about syntax, and the ones above them need not be run.
LAYERS = (1, 4)
STATE_SIZE = 384 * len(LAYERS)
SHAPES, SUFFIXES = 128, 1024
PIECES_PER_WORD = 3


class WordEncoder:
    """One frozen vector per word."""

    def __init__(self) -> None:
        self._encoder = Transformer(Checkpoint(hub.MINILM), LAYERS, "tagger")
        self._rows: dict[str, int] = self._encoder.tokenizer.get_vocab()

    def leanings(self, towards: Collection[str], away_from: Collection[str]) -> dict[str, float]:
        """For each word of the vocabulary, how much nearer it is to one group of words than to another."""
        table = token_table(hub.MINILM)
        near, far = (table[sorted(self._rows[word] for word in group)].mean(0) for group in (towards, away_from))
        scores = (table @ (near - far) / np.linalg.norm(table, axis=1) / np.linalg.norm(near - far)).tolist()
        return {word: scores[row] for word, row in self._rows.items()}

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        pieces = [list(map(self._pieces, sentence)) for sentence in sentences]
        ids = [[self._rows["[CLS]"], *chain(*words), self._rows["[SEP]"]] for words in pieces]
        states = self._encoder.states([Tokens(row, [], [], [0] * len(row)) for row in ids])
        vectors = []
        for words, each in zip(pieces, states, strict=True):
            sizes = np.array(list(map(len, words)))
            sums = np.add.reduceat(each[1:-1], sizes.cumsum() - sizes)
            vectors.append(torch.from_numpy(sums / sizes[:, None].astype(np.float32)))
        return nn.utils.rnn.pad_sequence(vectors, batch_first=True)

    def _pieces(self, word: str) -> list[int]:
        ids = self._encoder.split(word[:40].replace("’", "'")).ids[1:-1] or [self._rows["[UNK]"]]
        return ids[:-1][: PIECES_PER_WORD - 1] + ids[-1:]  # The ending tells the part of speech.


def spelling(words: Sequence[str]) -> Tensor:
    """Each word's shape and ending, since the embedding model sees no capitals."""
    rows = []
    for word in words:
        shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word[:20])
        rows.append((_bucket(re.sub(r"(.)\1+", r"\1\1", shape)[:5], SHAPES), _bucket(word[-3:].lower(), SUFFIXES)))
    return torch.tensor(rows)


def _bucket(text: str, buckets: int) -> int:
    return zlib.crc32(text.encode(errors="replace")) % buckets


class Network(nn.Module):
    """Scores each word's tag, name kind, head and dependency label. A root is its own head.

    A batch holds sentences of one length, so that no sentence's reading depends on its neighbours' padding.
    """

    def __init__(self, labels: Mapping[str, Sequence[str]], width: int = 144, arc: int = 96) -> None:
        super().__init__()
        self.project = nn.Linear(STATE_SIZE, 176)
        self.shape, self.suffix = nn.Embedding(SHAPES, 24), nn.Embedding(SUFFIXES, 16)
        self.lstm = nn.LSTM(216, width, num_layers=2, bidirectional=True, batch_first=True, dropout=0.15)
        self.drop = nn.Dropout(0.15)
        self.tag = nn.Linear(2 * width + 216, len(labels["tag"]))
        self.kind = nn.Linear(2 * width + 216, len(labels["kind"]))
        self.as_child, self.as_head = nn.Linear(2 * width, arc), nn.Linear(2 * width, arc)
        self.pairing = nn.Linear(arc, arc)
        self.distance = nn.Linear(2 * width, 21)
        self.dep = nn.Sequential(nn.Linear(4 * width, 96), nn.GELU(), nn.Linear(96, len(labels["dep"])))

    def forward(self, states: Tensor, spelled: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Contextual word vectors, then the scores for tags, kinds and heads."""
        words = torch.cat([self.project(states), self.shape(spelled[..., 0]), self.suffix(spelled[..., 1])], -1)
        words = self.drop(words)
        context = self.drop(self.lstm(words)[0])
        children, heads = (nn.functional.gelu(side(context)) for side in (self.as_child, self.as_head))
        places = torch.arange(states.shape[1])
        offsets = places[None, :] - places[:, None]
        bands = (offsets.sign() * (2 * offsets.abs().float().log1p()).round().clamp(max=10)).long() + 10
        nearness = self.distance(context).gather(2, bands.expand(len(states), -1, -1))
        both = torch.cat([context, words], -1)
        return context, self.tag(both), self.kind(both), self.pairing(children) @ heads.transpose(1, 2) + nearness

    def label(self, context: Tensor, heads: Tensor) -> Tensor:
        """The scores for each word's dependency label, given its head."""
        return self.dep(torch.cat([context, context.gather(1, heads[..., None].expand_as(context))], -1))
