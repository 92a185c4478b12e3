"""Version 1, which Revisor 0.1.0 wrote. Released: never change it."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from operations.transfer.format.details_1 import Details, Unread
from operations.transfer.format.parts import Fraction, Id, Moment, Number, Part, Record, Renumber, Text, Word, json_like


class Dataset(Record):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    policy: Literal["flag", "latest", "trust", "review"]
    effect_threshold: Fraction
    suspect_threshold: Fraction
    feedback_influence: Fraction
    created_at: Moment

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.suspect_threshold > self.effect_threshold:
            raise ValueError("suspect_threshold is above effect_threshold")
        return self


class User(Record):
    unique = ("name",)

    name: Annotated[Text, Field(min_length=1)]
    role: Literal["reader", "member", "analyst", "admin"] | None


class Source(Record):
    unique = ("name",)

    name: Text
    trust: Fraction


class Sent(Part):
    id: Id
    duplicate: bool


class Job(Record):
    refers = {"sent": {"id": "document"}}

    actor: Text
    state: Literal["queued", "running", "done", "failed"]
    error: Text
    sent: list[Sent]
    unread: list[Unread]
    usage: dict[Literal["calls", "input_tokens", "output_tokens"], int]
    created_at: Moment
    updated_at: Moment


class Document(Record):
    refers = {"job_id": "job"}
    unique = ("digest", "repeat")

    job_id: Id
    text: Text
    source: Text
    speaker: Text
    topic: Text
    observed_at: Moment | None
    recorded_at: Moment
    external_id: Text
    digest: Text
    repeat: Number
    read: bool
    read_to: Number
    withdrawn: bool
    replaced: bool
    discredited: bool
    erased: bool


class Investigation(Record):
    question: Text
    withdrawn: bool
    created_at: Moment


class Entity(Record):
    refers = {"merged_into_id": "entity"}
    unique = ("key",)

    name: Text
    aliases: list[Text]
    key: Text
    weight: Fraction
    merged_into_id: Id | None


class Belief(Record):
    refers = {"investigation_id": "investigation", "successor_id": "belief"}

    kind: Literal["fact", "conclusion", "hypothesis"]
    text: Text
    subject: Text
    relation: Text
    object: Text
    state: Literal["alive", "candidate", "superseded", "refuted", "invalidated", "forgotten"]
    disputed: bool
    weight: Fraction
    importance: Fraction
    confidence: float
    investigation_id: Id | None
    successor_id: Id | None
    revision: Number
    state_revision: Number
    created_at: Moment


class Mention(Record):
    refers = {"belief_id": "belief", "entity_id": "entity", "named_id": "entity"}
    unique = ("belief_id", "entity_id")

    belief_id: Id
    entity_id: Id
    is_subject: bool
    named_id: Id | None


class Passage(Record):
    refers = {"document_id": "document", "fact_id": "belief", "arrival": "document", "awaits_id": "job"}
    unique = ("document_id", "position")

    document_id: Id
    fact_id: Id | None
    position: Number
    start: Number
    end: Number
    quote: Text
    text: Text
    subject: Text
    relation: Text
    object: Text
    names: list[Text]
    about_speaker: bool
    english: bool
    doubts: bool
    said_at: Moment
    arrival: Id
    awaits_id: Id | None

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.start > self.end:
            raise ValueError("it ends before it starts")
        if self.fact_id is None and self.awaits_id is None:
            raise ValueError("it has neither a fact nor a job to wait for")
        return self


class Conflict(Record):
    status: Literal["suspected", "open", "resolved", "dismissed"]
    outcome: Literal["", "keep", "changed", "neither", "both"]
    decided_in: Number | None
    created_at: Moment


class Edge(Record):
    refers = {
        "source_id": "belief",
        "target_id": "belief",
        "conflict_id": "conflict",
        "passage_id": "passage",
        "document_id": "document",
        "horizon": "document",
    }

    kind: Literal["contradicts", "supersedes", "refutes", "supports", "depends_on"]
    status: Literal["proposed", "active", "void"]
    source_id: Id | None
    target_id: Id
    conflict_id: Id | None
    reason: Text
    confidence: Fraction
    judged_by: Text
    passage_id: Id | None
    document_id: Id | None
    horizon: Id | None
    weight: Fraction
    justification: Number
    critical: bool
    created_at: Moment

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.source_id == self.target_id or (self.source_id is None and self.kind != "refutes"):
            raise ValueError("it does not join two beliefs")
        if self.kind == "contradicts" and self.conflict_id is None:
            raise ValueError("it contradicts, but has no conflict")
        return self


def _only_fields(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for name, value in fields.items():
        if name in ("id", "pk"):
            raise ValueError("an id cannot change")
        if name.endswith("_id") and not isinstance(value, int | None):
            raise ValueError(f"{name} is not an id")
    return fields


Fields = Annotated[dict[Word, JsonValue], AfterValidator(_only_fields)]


class Change(Part):
    kind: Word
    id: int
    before: Fields | None
    after: Fields | None


class Revision(Record):
    refers = {"document_id": "document"}
    unique = ("number",)

    number: Number
    cause: Word
    actor: Text
    reason: Text
    document_id: Id | None
    changes: list[Change]
    undoes: Number | None
    undone_by: Number | None
    created_at: Moment


class Session(Record):
    refers = {"user_id": "user"}
    unique = ("user_id", "end_user", "key")

    user_id: Id
    end_user: Text
    key: Text
    title: Text
    created_at: Moment
    updated_at: Moment


class Guidance(Record):
    refers = {"user_id": "user", "session_id": "session", "permanent_id": "guidance"}

    user_id: Id
    end_user: Text
    session_id: Id | None
    section: Literal["goals", "rules", "preferences", "lessons_learned"]
    content: Text
    confidence: float
    state: Literal["in_force", "superseded", "retired"]
    permanent_id: Id | None
    helpful: Number
    harmful: Number
    created_at: Moment


class Answer(Record):
    refers = {
        "session_id": "session",
        "belief_ids": "belief",
        "entity_ids": "entity",
        "guidance_ids": "guidance",
        "document_id": "document",
    }

    session_id: Id
    query: Text
    question: Text
    status: Literal["answered", "conflict", "unknown"]
    text: Text
    value: Text
    details: Annotated[dict[str, JsonValue], json_like(Details)]
    belief_ids: list[Id]
    entity_ids: list[Id]
    guidance_ids: list[Id]
    document_id: Id | None
    clarified: list[int]
    revision: Number
    created_at: Moment


class Move(Part):
    kind: Literal["fact", "conclusion", "hypothesis", "entity"]
    id: int
    before: float
    after: float


class Rating(Record):
    refers = {"answer_id": "answer"}
    unique = ("answer_id",)

    answer_id: Id
    score: Annotated[int, Field(ge=1, le=5)]
    text: Text
    reason: Literal["", "wrong", "outdated", "irrelevant"]
    alpha: Fraction
    flagged: bool
    moves: list[Move]
    created_at: Moment
    updated_at: Moment

    def renumbered(self, present: Renumber, past: Renumber) -> dict[str, Any]:
        fields = super().renumbered(present, past)
        for move in fields["moves"]:
            move["id"] = past("entity" if move["kind"] == "entity" else "belief", move["id"])
        return fields


RECORDS: dict[str, type[Record]] = {
    "dataset": Dataset,
    "user": User,
    "source": Source,
    "job": Job,
    "document": Document,
    "investigation": Investigation,
    "entity": Entity,
    "belief": Belief,
    "mention": Mention,
    "passage": Passage,
    "conflict": Conflict,
    "edge": Edge,
    "revision": Revision,
    "session": Session,
    "guidance": Guidance,
    "answer": Answer,
    "rating": Rating,
}
