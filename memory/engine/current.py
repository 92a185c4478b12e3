"""The engine that this process uses."""

import threading
from dataclasses import dataclass

from django.conf import settings

from memory.engine import hub
from memory.engine.protocols import Embedder, Extractor, Judge, Ranker, Reader


@dataclass(frozen=True)
class Engine:
    embedder: Embedder
    extractor: Extractor
    judge: Judge
    ranker: Ranker
    reader: Reader


_engines: dict[str, Engine] = {}
_lock = threading.Lock()


def engine() -> Engine:
    """The first call loads every model, one after another: transformers cannot be imported by two threads at once."""
    with _lock:
        if not is_loaded():
            _engines[settings.EMBEDDING_MODEL] = _load()
        return _engines[settings.EMBEDDING_MODEL]


def is_loaded() -> bool:
    return settings.EMBEDDING_MODEL in _engines


def fetch_models() -> None:
    """Download whatever is missing, with the hub's progress bars."""
    for name in dict.fromkeys([settings.EMBEDDING_MODEL, hub.MINILM, hub.RERANKER, hub.NLI, hub.READER]):
        hub.locate(name)


def _load() -> Engine:
    fetch_models()
    from transformers.utils import logging

    from memory.engine.encoders import LocalEmbedder, LocalRanker
    from memory.extracting.local import LocalExtractor
    from memory.judging.local import LocalJudge
    from memory.recalling.reader import LocalReader

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    parts = LocalEmbedder(settings.EMBEDDING_MODEL), LocalExtractor(), LocalJudge(), LocalRanker(), LocalReader()
    for part in parts:
        part.warm()
    return Engine(*parts)
