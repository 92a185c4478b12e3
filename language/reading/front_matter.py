"""The YAML properties at the top of a note."""

import re
from collections.abc import Iterator

from language.blocks import Block, Kind
from language.reading.inline import words_of
from language.reading.layout import TITLE, Outline, label
from language.reading.lines import Line

LONGEST = 20_000
# Those that Obsidian, Jekyll and Hugo read. They are about the note, where the others are about its subject.
OF_THE_NOTE = re.compile(
    r"tags?|alias(?:es)?|css-?class(?:es)?|layout|permalink|slug|draft|publish(?:ed)?|categor(?:y|ies)|keywords|weight"
    r"|id|uid|toc|lang|template|image|cover|banner|redirect.*|sidebar.*|date|lastmod|.*(?:creat|updat|modifi).*",
    re.IGNORECASE,
)


def read_front_matter(text: str, lines: list[Line], outline: Outline) -> tuple[list[Block], list[Line]]:
    """Its blocks, and the lines after it. Its title is opened in `outline`."""
    if lines[0].text.lstrip("\ufeff") != "---":
        return [], lines
    end = next((at for at, line in enumerate(lines[1:], 1) if line.text in ("---", "...")), 0)
    start = lines[0].end
    properties = _properties(text[start : lines[end].start]) if end and lines[end].start < LONGEST else []
    if not properties:
        return [], lines
    for name, value, *_ in properties:
        if name.lower() == "title" and value:
            outline.open(words_of(value), TITLE)
    return list(_blocks(text, start, properties, outline.headings)), lines[end + 1 :]


def _properties(source: str) -> list[tuple[str, str | None, int, int, int]]:
    """Each one's name, its value if that is a single one, and where its name starts and its value starts and ends."""
    import yaml

    try:
        root = yaml.compose(source, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return []
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    starts = [name.start_mark.index for name, _ in pairs] + [len(source)]
    if starts != sorted(set(starts)) or not all(isinstance(name, yaml.ScalarNode) for name, _ in pairs):
        return []
    return [
        (name.value, value.value if isinstance(value, yaml.ScalarNode) else None, start, name.end_mark.index, end)
        for (name, value), start, end in zip(pairs, starts, starts[1:], strict=False)
    ]


def _blocks(
    text: str, shift: int, properties: list[tuple[str, str | None, int, int, int]], headings: tuple[str, ...]
) -> Iterator[Block]:
    for name, value, start, name_end, end in properties:
        whole = Line(text[shift + start : shift + end].rstrip(), shift + start)
        rest = whole.after(name_end - start)
        rest = rest.after(len(rest.text) - len(rest.text.lstrip(": \t\r\n\"'|>")))
        rest = rest.until(len(rest.text.rstrip("\"'")))
        if rest.text.startswith("[") and not rest.text.startswith("[[") and rest.text.endswith("]"):
            rest = rest.until(-1).after(1)
        if not rest.has_words or OF_THE_NOTE.fullmatch(name):
            yield Block(Kind.HEADING, whole.start, whole.end, headings)
        elif name.lower() == "title" and value:
            yield Block(Kind.HEADING, rest.start, rest.end, is_markdown=True)
        else:
            header, row = label(name.replace("_", " ")), "".join(headings)
            for entry in re.finditer(r"(?m)^[ \t]*- +(\S.*)" if rest.text.startswith("- ") else r"(?s)(.+)", rest.text):
                span = rest.start + entry.start(1), rest.start + entry.end(1)
                yield Block(Kind.CELL, *span, headings, header=header, row=row, is_markdown=True)
