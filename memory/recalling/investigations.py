"""A question that an investigation asks is answered by its leading hypothesis."""

from memory.engine.current import Engine
from memory.recalling.question import Question
from memory.recalling.reply import Reply
from memory.recalling.view import View


def answer_from_investigation(view: View, engine: Engine, question: Question) -> Reply | None:
    return None
