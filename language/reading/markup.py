"""The blocks of a text that is Markdown, plain, or a pasted chat."""

import re
from collections.abc import Iterator

from language.blocks import Block, Kind

_MESSAGE = re.compile(r"(?:\[?[\w/.,\- ]{0,22}\d:\d\d(?::\d\d)?(?: ?[apAP][mM])?\]?[ -]+)(?P<speaker>[^:]{1,30}): ")
_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")


def blocks_of(text: str) -> list[Block]:
    return list(_blocks(text))


def _blocks(text: str) -> Iterator[Block]:
    levels: dict[int, str] = {}
    headers: list[str] = []
    for line in re.finditer(r"\S.*", text):
        words, headings = line[0].rstrip(), tuple(levels.values())
        start, end = line.start(), line.start() + len(words)
        if heading := re.match(r"(#+) |Subject: ", words):
            level = len(heading[1] or "#")
            levels = {at: each for at, each in levels.items() if at < level} | {level: words[heading.end() :]}
            yield Block(Kind.HEADING, start + heading.end(), end, headings)
        elif words.startswith("|"):
            cells = list(re.finditer(r"(?<=\| )[^|]*?(?= ?\|)", words))
            if not headers:
                headers = [cell[0] for cell in cells]
            elif cells and cells[0][0] != "---":
                named = next((at for at, cell in enumerate(cells) if not re.search(r"\d", cell[0])), 0)
                row = ", ".join(cell[0] for cell in cells[: min(named, 1) + 1])
                for header, cell in list(zip(headers, cells, strict=False))[min(named, 1) + 1 :]:
                    if cell[0]:
                        yield Block(
                            Kind.CELL, start + cell.start(), start + cell.end(), headings, header=header, row=row
                        )
            continue
        elif message := _MESSAGE.match(words):
            yield Block(Kind.MESSAGE, start + message.end(), end, headings, speaker=message["speaker"])
        elif item := _ITEM.match(words):
            yield Block(Kind.ITEM, start + item.end(), end, headings)
        elif not words.startswith("From: "):
            yield Block(Kind.PARAGRAPH, start, end, headings)
        headers = []
