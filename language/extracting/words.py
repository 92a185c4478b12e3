"""A sentence's words, by offset."""

import re

Span = tuple[int, int]

_CLITIC = r"(?:n['’]t|['’](?:s|m|re|ve|ll|d))\b"
_WORD = re.compile(
    rf"""https?://\S*[\w/] | [\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+ | (?:[^\W\d]\.){{2,}}
    | \b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|[A-Z])\.(?=\s+\w)
    | {_CLITIC} | \w+?(?=n['’]t\b) | \b[Ii](?=(?:m|ve)(?![\w./-]))
    | \w+(?:(?:[-&/.]|(?<=\d)[,:](?=\d)|(?!{_CLITIC})['’])\w+)*(?:\+\+|\#)? | \S""",
    re.VERBOSE,
)


def word_spans(sentence: str) -> list[Span]:
    """Words, clitics and punctuation marks. Ids, addresses and hyphenated words stay whole."""
    return [match.span() for match in _WORD.finditer(sentence)]
