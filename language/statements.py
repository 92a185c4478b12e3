"""All that a file states, read as the server reads it but with no database: for training and benchmarks."""

from language.blocks import Kind
from language.engine.protocols import Statement
from language.extracting.passages import Passage, passages_of
from language.reading.files import read_file


def read_statements(name: str, data: bytes) -> list[tuple[Passage, list[Statement]]]:
    """Each passage in order, with its claims."""
    read = []
    for part in read_file(name, data).parts:
        said_on = part.observed_at and part.observed_at.date()
        for passage in passages_of(part.text, part.blocks, source=name, speaker=part.speaker, said_on=said_on):
            block, text = passage.block, passage.text
            text = f"{block.row}, {block.header}: {text}" if block.kind == Kind.CELL else text
            is_claim = block.kind != Kind.HEADING and block.speaker != "assistant" and len(text.split()) > 2
            claim = Statement(text, passage.start, passage.end, surroundings=passage.surroundings)
            read.append((passage, [claim] if is_claim and not text.endswith("?") else []))
    return read
