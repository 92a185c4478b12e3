"""The tagger's network: a small BiLSTM on the frozen token states of the embedding model."""

import re
import zlib
from collections.abc import Collection, Mapping, Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from memory.engine import hub

# The middle layers know most about syntax, and the ones above them need not be run.
LAYERS = (1, 4)
STATE_SIZE = 384 * len(LAYERS)
SHAPES, SUFFIXES = 128, 1024
PIECES_PER_WORD = 3


class WordEncoder:
    """One frozen vector per word."""

    def __init__(self) -> None:
        folder = hub.locate(hub.MINILM)
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModel.from_pretrained(folder).eval()
        self._model.encoder.layer = self._model.encoder.layer[: max(LAYERS)]

    @torch.no_grad()
    def leanings(self, towards: Collection[str], away_from: Collection[str]) -> dict[str, float]:
        """For each word of the vocabulary, how much nearer it is to one group of words than to another."""
        table, rows = self._model.get_input_embeddings().weight, self._tokenizer.get_vocab()
        near, far = (table[sorted(rows[word] for word in group)].mean(0) for group in (towards, away_from))
        scores = torch.cosine_similarity(table, (near - far)[None]).tolist()
        return {word: scores[row] for word, row in rows.items()}

    @torch.no_grad()
    def __call__(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        words = sorted({word for sentence in sentences for word in sentence})
        plain = [word[:40].replace("’", "'") for word in words]
        pieces = dict(zip(words, self._tokenizer(plain, add_special_tokens=False)["input_ids"], strict=True))
        rows, owners = [], []
        for sentence in sentences:
            row, owner = [self._tokenizer.cls_token_id], [-1]
            for index, word in enumerate(sentence):
                ids = pieces[word] or [self._tokenizer.unk_token_id]
                kept = ids[:-1][: PIECES_PER_WORD - 1] + ids[-1:]  # The ending tells the part of speech.
                row += kept
                owner += [index] * len(kept)
            rows.append(torch.tensor([*row, self._tokenizer.sep_token_id]))
            owners.append(torch.tensor([*owner, -1]))
        batch = padded(rows)
        layers = self._model(batch, attention_mask=batch != 0, output_hidden_states=True).hidden_states
        belongs = (padded(owners, -1)[:, None, :] == torch.arange(max(map(len, sentences)))[None, :, None]).float()
        return belongs / belongs.sum(-1, keepdim=True).clamp(min=1) @ torch.cat([layers[n] for n in LAYERS], -1)


def padded(rows: Sequence[Tensor], filler: int = 0) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(rows), batch_first=True, padding_value=filler)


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
