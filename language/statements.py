"""All that a file states, read as the server reads it but with no database: for training and benchmarks."""

from language.engine.protocols import Extractor, Passage, Statement
from language.extracting.local import LocalExtractor
from language.extracting.passages import day_of, passages_of, runs_of
from language.reading.files import read_file


def read_statements(
    name: str, data: bytes, extractor: Extractor | None = None
) -> list[tuple[Passage, list[Statement]]]:
    """Each passage in order, with its claims."""
    extractor, runs = extractor or LocalExtractor(), list[list[Passage]]()
    for part in read_file(name, data).parts:
        said_on = day_of(part.observed_at or part.written_at)
        passages = passages_of(part.text, part.blocks, source=name, speaker=part.speaker, said_on=said_on)
        runs += runs_of(passages, extractor.run_bytes)
    read = zip(runs, extractor.extract_each(runs), strict=True)
    return [each for run, found in read for each in zip(run, found.claims, strict=True)]
