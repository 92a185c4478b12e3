"""A document as far as a later statement could refer to it."""

from language.engine.protocols import Evidence, Statement
from language.words import terms

OPENING_CHARACTERS, TITLE_WORDS = 220, 12
PASSAGES_BACK, WORDS_BACK = 4, 55


def evidence_of(source: str, speaker: str, text: str) -> Evidence:
    """People name a document by its title, author, number or date, which its first lines hold and its facts do not."""
    lines = filter(None, (line.strip("#*_|>- \t") for line in text[:OPENING_CHARACTERS].splitlines()))
    return Evidence(source, speaker, " ".join(line if line[-1] in ".,:!?" else f"{line}." for line in lines))


def run_up(statement: Statement) -> str:
    around = statement.surroundings
    return " ".join(f"{around.further_back} {around.before}".split()[-WORDS_BACK:])


def naming(statement: Statement, evidence: Evidence) -> float:
    """How much of a document's label and opening a statement repeats. The label counts most, and the words before
    the statement count half."""
    label, first = set(terms(f"{evidence.source} {evidence.speaker}")), set(terms(evidence.opening)[:TITLE_WORDS])

    def share(text: str) -> float:
        said = set(terms(text))
        return len(said & label) / max(len(label), 1) + len(said & first) / max(len(first), 1) / 2

    return share(statement.text) + share(run_up(statement)) / 2
