"""Remembering what a member states in the chat, in words that stand without the conversation."""

import re
from dataclasses import replace

from language.engine.protocols import Statement
from language.extracting.names import CONNECTORS, name_key
from language.extracting.values import Kind, values_in
from language.llm.endpoint import Task
from language.words import terms
from memory.access.visibility import Visible
from memory.actions.remember import NewDocument, remember
from memory.engine import engine, is_local
from memory.jobs.run import wait_for
from memory.masking import mask_field
from memory.models import Document, Job
from memory.recalling.disagreement import same_value
from sessions_app.guidance.subjects import TIMES
from sessions_app.models import Session
from sessions_app.names import known_names, names_in
from sessions_app.privacy import visible_in
from sessions_app.thread import Thread

CHAT_SOURCE = "chat"
TOPIC_LENGTH = 200
FACTS_READ = 5
VALUE_WORDS = 5

_CUE = r"(?:(?:correction|update|actually|sorry|no|nope|wrong|that(?:['’]s| is) (?:wrong|outdated|incorrect))\b\W+)*"
_BARE_VALUE = re.compile(
    rf"(?P<cue>{_CUE})"
    r"(?:(?:it|that|the (?:right|correct) (?:answer|figure|number|one))(?:['’]s| is| was| should be) "
    r"|I meant )?(?P<now>(?:actually|now) )?(?:(?:in|on|at) )?(?P<value>.+?)"
    r"(?P<after> now| is (?:right|correct|the (?:right|correct) \w+)|,? not .+)?[.!\s]*",
    re.IGNORECASE,
)
_LEANS = re.compile(r"\b(?:it|its|he|his|she|her|they|their|that (?:figure|number|date))\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:I|im|ive|my|we|our)\b(?! meant)", re.IGNORECASE)


def speaker_of(session: Session) -> str:
    return mask_field("speaker", session.end_user).text or session.user.get_full_name() or session.user.username


def document_for(session: Session, statement: str, thread: Thread) -> NewDocument | None:
    """None if it makes no fact."""
    speaker = speaker_of(session)
    if spelled_out := _with_value_in_place(statement, thread):
        return NewDocument(spelled_out, source=CHAT_SOURCE, speaker=speaker)
    # A language model reads it once, in the job, where a failure cannot lose it.
    found = engine().extractor.extract(statement, speaker=speaker) if is_local(Task.EXTRACT) else [Statement(statement)]
    if not found:
        return None
    topic = _topic(visible_in(session), statement, found[0].subject, thread)
    return NewDocument(statement, source=CHAT_SOURCE, speaker=speaker, topic=topic[:TOPIC_LENGTH])


def remember_now(session: Session, document: NewDocument, *, shared: bool) -> tuple[Job, Document | None]:
    """The ended job, and the document if it is a new one."""
    job = remember(session.dataset, [replace(document, end_user=session.end_user, shared=shared)], session.user)
    return wait_for(job), job.documents.defer("text").first()


def _topic(visible: Visible, statement: str, subject: str, thread: Thread) -> str:
    """The last turn's topic, if the statement cannot do without it."""
    if not thread.answer or _FIRST_PERSON.search(statement):
        return ""
    names = names_in(statement, known_names(visible, statement))
    if pronoun := _LEANS.search(statement):
        if names and statement.index(names[0]) < pronoun.start() and pronoun[0].lower() != "it":
            return ""  # "Ana sold her car."
        is_person = pronoun[0].lower() in ("he", "his", "she", "her")
        return thread.found if is_person and thread.found and "who" in thread.question.lower() else thread.topic
    if any(name_key(name) in name_key(subject) for name in names) or subject[1:] != subject[1:].lower():
        return ""
    # "The budget is 7 million" goes on from an answer about a budget. "The printer is broken" does not.
    said = " ".join([thread.question, *thread.answer.beliefs.values_list("text", flat=True)])
    return thread.topic if set(terms(subject or statement)) & set(terms(said)) else ""


def _with_value_in_place(statement: str, thread: Thread) -> str:
    """ "No, it is 7 million" says nothing alone. It stands for the fact that was cited, with that as its value."""
    bare = _BARE_VALUE.fullmatch(statement)
    if not (bare and thread.answer and thread.question and _is_a_value(value := bare["value"])):
        return ""
    if thread.answer.status == "answered" and ", " in thread.answer.value and not values_in(thread.answer.value):
        return ""  # Which item of a list it corrects is anybody's guess.
    texts = list(thread.answer.beliefs.order_by("pk").values_list("text", flat=True)[:FACTS_READ])
    readings = sorted(
        zip(engine().reader.read(thread.question, texts), texts, strict=True), key=lambda r: -r[0].answers
    )
    cited = [(reading.value, text) for reading, text in readings if reading.value and reading.value in text]
    cited = [(old, text) for old, text in cited if _are_alike(old, value)]
    if not cited:
        return ""
    old, text = cited[0]
    confirmed = next((text for old, text in cited if same_value(old, value)), None)
    text = re.sub(r"\bCorrection: ", "", confirmed or text.replace(old, value + _unit_left_out(old, value), 1))
    return f"Correction: {text}" if bare["cue"] or bare["now"] or bare["after"] else text


def _is_a_value(text: str) -> bool:
    words = text.split()
    is_name = all(word[0].isupper() or word in CONNECTORS for word in words)
    is_whole = any(value.text == text for value in values_in(text))
    return len(words) <= VALUE_WORDS and (is_name or is_whole)


def _are_alike(old: str, new: str) -> bool:
    """A name takes the place of a name, and a date that of a date. A plain number may stand for any amount."""
    before, after = ({value.kind for value in values_in(text)} for text in (old, new))
    return bool(before & after) or (after == {Kind.NUMBER} if before else not after and new.lower() not in TIMES)


def _unit_left_out(old: str, new: str) -> str:
    """After "2 million euros", "7 million" is in euros too."""
    before, after = values_in(old), values_in(new)
    last = old.split()[-1]
    lacks_unit = before and after and before[0].unit and not after[0].unit and after[0].end == len(new)
    return f" {last}" if lacks_unit and any(value.unit for value in values_in(f"2 {last}")) else ""
