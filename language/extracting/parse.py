"""A parsed sentence. Tags are the Penn Treebank's, and dependency labels are those of spaCy's English models."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from language.extracting.wordlist import wordlist

FINITE_TAGS = wordlist("VBZ VBP VBD MD")
SUBJECT_DEPS = ("nsubj", "nsubjpass", "csubj", "expl")
AUXILIARY_DEPS = ("aux", "auxpass")
TITLE_LINKS = wordlist("a the of for to in on and")
NAME_MARGIN = 0.055
COPULAS = wordlist("is are was were am be been 's 'm 're")


@dataclass(eq=False)
class Word:
    index: int
    text: str
    start: int
    end: int
    tag: str
    dep: str
    kind: str  # person, org, place, thing, people (a nation or language), time, or empty.
    namelikeness: float
    known: bool  # In the vocabulary at all, as famous names are and invented ones are not.
    head: "Word" = field(init=False, repr=False)  # The root is its own head.
    children: list["Word"] = field(default_factory=list, repr=False)

    @property
    def lower(self) -> str:
        return self.text.lower().replace("’", "'")

    @property
    def common(self) -> bool:
        """Whether it is an everyday word, whatever its capitals."""
        return self.namelikeness < NAME_MARGIN

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith("NN")

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("VB") or self.tag == "MD"

    @property
    def is_finite(self) -> bool:
        """Whether this verb has a tense, its own or an auxiliary's."""
        return any(word.tag in FINITE_TAGS for word in (self, *self.having(*AUXILIARY_DEPS)))

    @property
    def subject(self) -> "Word | None":
        return self.child(*SUBJECT_DEPS)

    @property
    def first(self) -> "Word":
        """The first word of the phrase that this word heads."""
        return self.children[0].first if self.children and self.children[0].index < self.index else self

    @property
    def last(self) -> "Word":
        return self.children[-1].last if self.children and self.children[-1].index > self.index else self

    def having(self, *deps: str) -> list["Word"]:
        return [child for child in self.children if child.dep in deps]

    def child(self, *deps: str) -> "Word | None":
        return next(iter(self.having(*deps)), None)

    def covers(self, other: "Word") -> bool:
        return self.first.index <= other.index <= self.last.index

    def conjuncts(self) -> Iterator["Word"]:
        for child in self.having("conj"):
            yield child
            yield from child.conjuncts()


@dataclass(eq=False)
class Parse:
    """The tree is projective, so every phrase is one run of words."""

    text: str
    words: list[Word]
    root: Word

    @property
    def is_clause(self) -> bool:
        """Whether anything in it has a subject and a tense, unlike a title or a label."""
        return any(word.is_verb and word.is_finite and word.subject for word in self.words)

    @property
    def opening_title(self) -> list[Word]:
        """The capitalised subject of "Let It Be was a hit", which would otherwise read as an order."""
        words = list(takewhile(lambda word: word.text[0].isupper() or word.lower in TITLE_LINKS, self.words))
        verb = self.after(words[-1]) if len(words) > 1 and words[-1].text[0].isupper() else None
        return words if verb and verb.lower in ("is", "was") and not words[1].text.isupper() else []

    def after(self, word: Word) -> Word | None:
        return self.words[word.index + 1] if word.index + 1 < len(self.words) else None

    def before(self, word: Word) -> str:
        """The word before, in lower case."""
        return self.words[word.index - 1].lower if word.index else ""

    def phrase(self, word: Word) -> list[Word]:
        return self.words[word.first.index : word.last.index + 1]

    def is_quoted(self, word: Word) -> bool:
        before = self.text[: word.start]
        return before.count('"') % 2 == 1 or before.count("“") > before.count("”")


@dataclass
class Rewrite:
    """A parsed sentence with some words replaced, and all else as it was written."""

    parse: Parse
    edits: dict[int, tuple[int, str]] = field(default_factory=dict)  # Start offset: end offset and new text.

    def replace(self, first: Word, last: Word, text: str, is_name: bool = False) -> None:
        opens = first.index == 0 and not is_name
        self.edits[first.start] = (last.end, text[:1].upper() + text[1:] if opens else text)

    def between(self, start: int, end: int) -> str:
        pieces = []
        for place, (resume, text) in sorted(self.edits.items()):
            if start <= place < end:
                pieces += [self.parse.text[start:place], text]
                start = resume
        return "".join([*pieces, self.parse.text[start:end]]).strip()

    def phrase(self, word: Word) -> str:
        return self.between(word.first.start, word.last.end)

    @property
    def text(self) -> str:
        return self.between(0, len(self.parse.text))
