"""The engine that this process uses: local models, and a language model for whichever tasks it is given."""

import threading
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

from memory.engine import hub
from memory.engine.llm.endpoint import Endpoint, Task
from memory.engine.protocols import Answerer, Embedder, Extractor, Judge, Proposer, Ranker, Reader

if TYPE_CHECKING:
    from memory.engine.llm.client import LanguageModel


@dataclass(frozen=True)
class Engine:
    embedder: Embedder
    extractor: Extractor
    judge: Judge
    ranker: Ranker
    reader: Reader
    section_reader: Reader  # Takes the texts as one run of a document.
    answerer: Answerer | None = None
    proposer: Proposer | None = None


# The pretrained models that each task needs while it is local.
LOCAL_MODELS = {
    Task.EXTRACT: [hub.MINILM],
    Task.JUDGE: [hub.NLI],
    Task.ANSWER: [hub.READER, hub.NLI, hub.MINILM],
    Task.TURNS: [hub.NLI],
}

_engines: dict[tuple[str, Endpoint | None], Engine] = {}
_lock = threading.Lock()


def engine() -> Engine:
    """The first call loads every model, and other threads wait for it."""
    with _lock:
        if not is_loaded():
            _engines[settings.EMBEDDING_MODEL, settings.LLM] = _load()
        return _engines[settings.EMBEDDING_MODEL, settings.LLM]


def is_loaded() -> bool:
    return (settings.EMBEDDING_MODEL, settings.LLM) in _engines


def is_local(task: Task) -> bool:
    return settings.LLM is None or task not in settings.LLM.tasks


def language_model(task: Task) -> "LanguageModel | None":
    """None while the task is local. The tasks share one client, and so one bound on concurrency."""
    return None if is_local(task) else _client(settings.LLM)


def models_needed() -> list[str]:
    local = [name for task, names in LOCAL_MODELS.items() if is_local(task) for name in names]
    return list(dict.fromkeys([settings.EMBEDDING_MODEL, hub.RERANKER, *local]))


def fetch_models() -> None:
    """Download whatever is missing, with the hub's progress bars."""
    for name in models_needed():
        hub.locate(name)


def _load() -> Engine:
    fetch_models()
    from memory.extracting.local import LocalExtractor
    from memory.judging.local import LocalJudge
    from memory.recalling.reader import LocalReader
    from memory.recalling.section_reader import LocalSectionReader

    embedder, ranker = _encoders(settings.EMBEDDING_MODEL)
    extractor, judge, reader, sections = LocalExtractor(), LocalJudge(), LocalReader(), LocalSectionReader()
    loads = {Task.EXTRACT: [extractor.warm], Task.JUDGE: [judge.warm], Task.ANSWER: [reader.warm, sections.warm]}
    for warm in (warm for task, warms in loads.items() if is_local(task) for warm in warms):
        warm()
    local = Engine(embedder, extractor, judge, ranker, reader, sections)
    return _with_language_model(local) if settings.LLM else local


@cache
def _encoders(embedding_model: str) -> tuple[Embedder, Ranker]:
    from memory.engine.encoders import LocalRanker, embedder_named

    return embedder_named(embedding_model), LocalRanker()


def _with_language_model(parts: Engine) -> Engine:
    from memory.engine.llm.answerer import LanguageModelAnswerer
    from memory.engine.llm.extractor import LanguageModelExtractor
    from memory.engine.llm.judge import LanguageModelJudge
    from memory.engine.llm.proposer import LanguageModelProposer

    if model := language_model(Task.EXTRACT):
        parts = replace(parts, extractor=LanguageModelExtractor(model))
    if model := language_model(Task.JUDGE):
        parts = replace(parts, judge=LanguageModelJudge(model))
    if model := language_model(Task.ANSWER):
        answerer = LanguageModelAnswerer(model)
        parts = replace(parts, answerer=answerer, reader=answerer)
    if model := language_model(Task.PROPOSE):
        parts = replace(parts, proposer=LanguageModelProposer(model))
    return parts


@cache
def _client(endpoint: Endpoint) -> "LanguageModel":
    from memory.engine.llm.client import LanguageModel

    return LanguageModel(endpoint)
