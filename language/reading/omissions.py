"""What a reader leaves out on purpose, such as struck-out text, gathered for the receipt."""

from collections import defaultdict

from language.reading.text import one_line

STRUCK, HIDDEN, COMMENTS = "Struck-out text", "Hidden text", "The text of comments"
_QUOTED_CHARACTERS = 400


class Omissions:
    def __init__(self) -> None:
        self._texts: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add(self, what: str, text: str) -> None:
        if text := one_line(text):
            self._texts[what][text] = None

    def sentences(self) -> list[str]:
        return [f"{what} was left out: {_quoted(list(texts))}." for what, texts in self._texts.items()]


def _quoted(texts: list[str]) -> str:
    """Each whole or not at all, since a secret that is cut short could no longer be told for one and masked."""
    shown, room = [], _QUOTED_CHARACTERS
    for text in texts:
        if len(text) <= room:
            shown.append(f'"{text}"')
            room -= len(text)
    rest = sum(len(text.split()) for text in texts) - sum(len(text.split()) for text in shown)
    if not rest:
        return ", ".join(shown)
    words = f"{rest:,} {'more ' if shown else ''}word{'s' if rest > 1 else ''}"
    return f"{', '.join(shown)} and {words}" if shown else words
