"""The usual recipe in PyTorch, on the same models: the baseline for speed."""

from collections.abc import Sequence

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification, AutoTokenizer

from language.engine import hub

NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
NEIGHBOURS, SIMILAR, SENTENCES_READ = 3, 0.65, 5


class Recipe:
    """It keeps its vectors in memory and writes nothing."""

    def __init__(self) -> None:
        self.embedder = SentenceTransformer(hub.locate(hub.MINILM), device="cpu")
        self.nli = _load(AutoModelForSequenceClassification, NLI)
        self.reader = _load(AutoModelForQuestionAnswering, hub.READER)
        self.texts: list[str] = []
        self.vectors = np.zeros((0, 384), np.float32)

    def hold(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        self.texts, self.vectors = [*self.texts, *texts], np.vstack([self.vectors, vectors])

    def ingest(self, sentences: Sequence[str]) -> None:
        first = len(self.texts)
        self.hold(sentences, self.embedder.encode(list(sentences), normalize_embeddings=True))
        for at, sentence in enumerate(sentences, first):
            likeness = self.vectors[:at] @ self.vectors[at]
            if near := [self.texts[row] for row in (-likeness).argsort()[:NEIGHBOURS] if likeness[row] > SIMILAR]:
                self.nli(near, [sentence] * len(near))

    def search(self, question: str) -> list[str]:
        """The floor for any recall: one embedding and one exact search."""
        likeness = self.vectors @ self.embedder.encode(question, normalize_embeddings=True)
        return [self.texts[row] for row in np.argpartition(-likeness, SENTENCES_READ)[:SENTENCES_READ]]

    def answer(self, question: str) -> None:
        self.reader([question], [" ".join(self.search(question))])


def _load(kind: type, name: str):  # noqa: ANN202
    tokenizer = AutoTokenizer.from_pretrained(hub.locate(name))
    model = kind.from_pretrained(hub.locate(name), dtype=torch.float32).eval()

    @torch.inference_mode()
    def run(firsts: list[str], seconds: list[str]) -> object:
        return model(**tokenizer(firsts, seconds, padding=True, truncation=True, max_length=512, return_tensors="pt"))

    return run
