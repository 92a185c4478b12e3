"""The turn reader that the settings choose."""

from language.llm.endpoint import Task
from memory.engine import language_model
from sessions_app.reading.local import LocalTurnReader
from sessions_app.reading.protocol import TurnReader


def turn_reader() -> TurnReader:
    if model := language_model(Task.TURNS):
        from sessions_app.reading.llm import LanguageModelTurnReader  # Importing the openai package takes a second.

        return LanguageModelTurnReader(model)
    return LocalTurnReader()
