"""The embedder and the reranker, both through sentence-transformers."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from memory.engine import hub
from memory.engine.protocols import Vectors

# The reranker's scores run from about -11 to 11. Dividing keeps the sigmoid from flattening both ends.
RERANKER_TEMPERATURE = 3.0


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.Lock()

    def warm(self) -> None:
        self.embed(["warm"])

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            vectors = self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(hub.locate(self.name), device="cpu")


class LocalRanker:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    def warm(self) -> None:
        self.relevance("warm", ["warm"])

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        with self._lock:
            scores = self._model.predict([(question, text) for text in texts], batch_size=8, show_progress_bar=False)
        return list(map(float, 1 / (1 + np.exp(-np.asarray(scores) / RERANKER_TEMPERATURE))))

    @cached_property
    def _model(self) -> Any:
        import torch
        from sentence_transformers import CrossEncoder

        return CrossEncoder(hub.locate(hub.RERANKER), device="cpu", max_length=256, activation_fn=torch.nn.Identity())
