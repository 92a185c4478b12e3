"""The two texts that a reading model is given, in training and in use."""

from language.engine.protocols import Statement

WORDS_OF_THE_EARLIER = 45


def shown(question: str, statement: Statement, earlier: Statement | None = None) -> tuple[str, str]:
    """The second text ends in the statement's own words. With `earlier`, which answered the question, the model
    is asked what the statement does to that answer."""
    if earlier:
        words = " ".join(earlier.text.split()[:WORDS_OF_THE_EARLIER])
        question = f"{question} Earlier: {' >> '.join(filter(None, (earlier.surroundings.title, words)))}"
    return question, statement.surroundings.around(statement.text)
