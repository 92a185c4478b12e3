"""Cutting text into sentences and words, by offset, in linear time."""

import re
from collections.abc import Iterator

from language.extracting.wordlist import wordlist

Span = tuple[int, int]

LONGEST_SENTENCE = 700

# These stand before a name or a number, so their full stop never ends a sentence.
LEADING_ABBREVIATIONS = wordlist(
    "mr mrs ms mx dr prof st mt ft gen col lt sgt capt cpt rev hon sen rep gov pres messrs vs v cf e.g i.e approx "
    "ca c incl excl esp fig figs vol pp dept est"
)
BEFORE_NUMBERS = wordlist("no nos nr art sec p ref tel ext jan feb mar apr jun jul aug sep sept oct nov dec")
# These end a sentence only when a typical first word follows.
TRAILING_ABBREVIATIONS = wordlist("inc ltd co corp plc jr sr bros etc al ave rd")
TYPICAL_OPENERS = wordlist(
    "the a an it its he his she her they their we our i my this that these those there in on at but however"
)

_STOP = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]*_]*+(?:\[\d{1,3}\])*+(?=\s)|[。！？؟।]++[」』”）]*+""")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"""\s*+["'“‘(\[*_]*+(\w*+)(\.?)""")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_CLITIC = r"(?:n['’]t|['’](?:s|m|re|ve|ll|d))\b"
_WORD = re.compile(
    rf"""https?://\S*[\w/] | [\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+ | (?:[^\W\d]\.){{2,}}
    | \b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|[A-Z])\.(?=\s+\w)
    | {_CLITIC} | \w+?(?=n['’]t\b)
    | \w+(?:(?:[-&/.]|(?<=\d)[,:](?=\d)|(?!{_CLITIC})['’])\w+)*(?:\+\+|\#)? | \S""",
    re.VERBOSE,
)


def word_spans(sentence: str) -> list[Span]:
    """Words, clitics and punctuation marks. Ids, addresses and hyphenated words stay whole."""
    return [match.span() for match in _WORD.finditer(sentence)]


def sentence_spans(text: str) -> Iterator[Span]:
    start = 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(text, stop):
            yield from _bounded(text, start, stop.end())
            start = stop.end()
    yield from _bounded(text, start, len(text))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(text, stop.end())
    after, after_stop = following.groups() if following else ("", "")
    if stop[0][0] != "." or stop[0].startswith(".."):
        return not (after[:1].islower() and stop[0][-1] in "\"'”’).…")
    preceding = _LAST_WORD.search(text[max(0, stop.start() - 16) : stop.start()])
    before = preceding[0] if preceding else ""
    if before.lower() in LEADING_ABBREVIATIONS and not before.isupper():
        return False
    if before.lower() in BEFORE_NUMBERS and after[:1].isdigit():
        return False
    opener = after.istitle() and after.lower() in TYPICAL_OPENERS and not (len(after) == 1 and after_stop)
    if before.lower() in ("a.m", "p.m"):
        return after.istitle()
    is_species = after.islower() and after not in TYPICAL_OPENERS and before not in ("k", "u", "m")  # "e. coli"
    initial = len(before) == 1 and (before.isupper() or (before.islower() and is_species))
    if initial or before.lower() in TRAILING_ABBREVIATIONS or _DOTTED.fullmatch(before):
        return opener
    return True


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without its outer white space, in pieces if it is endless."""
    while start < end:
        if text[start].isspace():
            start += 1
            continue
        cut = end
        if end - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            breaks = (text.rfind(mark, start + LONGEST_SENTENCE // 2, limit) for mark in ("; ", ", ", "，", " "))
            cut = next((place + 1 for place in breaks if place > 0), limit)
        yield start, start + len(text[start:cut].rstrip())
        start = cut
