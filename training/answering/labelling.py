"""From a question and a statement to an example."""

from language.answering.question import asks_whether
from language.answering.shown import shown
from language.engine.protocols import Statement
from language.surroundings import Surroundings
from training.examples import Example, dice, spans_of

CLASSES = ("answers", "yes", "no", "leads", "miss", "disputes")
"""With an earlier answer in view, the first three say that the statement replaces it, and `miss` that it stands."""

SOURCES = ("", "", "", "", "notes", "chat", "memo", "page {}", "fact {}", "doc {}")


def example(
    question: str, statement: Statement, value: str | None, group: str, kind: str, earlier: Statement | None = None
) -> Example:
    """`value` is the answer's words, "yes" or "no". It is empty where no few words give it, and None for a miss."""
    first, second = shown(question, statement, earlier)
    if value is None or value in ("yes", "no"):
        return Example(first, second, value or "miss", group, kind)
    if asks_whether(question):
        return Example(first, second, "yes", group, kind, also=("no",))
    return Example(first, second, "answers", group, kind, spans_of(second, value, len(second) - len(statement.text)))


def remembered(text: str) -> Statement:
    """As a sentence that is sent alone: its source, if it has one, says nothing."""
    chance = dice(text, "source")
    return Statement(text, surroundings=Surroundings(chance.choice(SOURCES).format(chance.randint(0, 400))))
