"""A file's blocks, in forms that a test can compare."""

from language.blocks import Kind


def blocks(contents, *kinds):
    [part] = contents.parts
    return [(block, part.text[block.start : block.end]) for block in part.blocks if not kinds or block.kind in kinds]


def texts(contents, *kinds):
    return [text for _, text in blocks(contents, *kinds)]


def cells(contents):
    """Those that say something of a row, as (row, header, value)."""
    return [(block.row, block.header, text) for block, text in blocks(contents, Kind.CELL) if block.row]


def headings_over(contents, words):
    return next(block.headings for block, text in blocks(contents) if text == words)


def said(contents):
    """Of every part, what may state something, as (text, speaker, time, is_quoted)."""
    return [
        (part.text[block.start : block.end], block.speaker, block.observed_at, block.is_quoted)
        for part in contents.parts
        for block in part.blocks
        if block.kind != Kind.HEADING
    ]
