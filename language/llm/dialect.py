"""What a server accepts. Revisor starts by asking for the most, and gives up whatever is rejected."""

import re
from dataclasses import dataclass, replace
from typing import Any

from language.llm.errors import EndpointError

FORMATS = ("json_schema", "json_object", "")
LIMIT_NAMES = ("max_tokens", "max_completion_tokens", "")
MOST_ROOM = 16
REJECTED = (400, 422)

_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|maximum context|too (?:long|many tokens)|max_model_len")
_FORMAT = re.compile(r"response_format|json[ _](?:schema|object|mode)|structured.output|grammar|guided")
_LIMIT = re.compile(r"max_(?:completion_|output_|new_)?tokens")


@dataclass(frozen=True)
class Dialect:
    format: str = FORMATS[0]
    limit_name: str = LIMIT_NAMES[0]
    room: int = 1  # Multiplies each task's token budget, for a model that thinks before it replies.
    temperature: bool = True
    system_role: bool = True
    streams: bool = True
    stream_usage: bool = True

    def request(self, system: str, user: str, schema: dict[str, Any], budget: int, *, stream: bool) -> dict[str, Any]:
        messages = [("system", system), ("user", user)] if self.system_role else [("user", f"{system}\n\n{user}")]
        body: dict[str, Any] = {"messages": [{"role": role, "content": content} for role, content in messages]}
        if self.format == "json_schema":
            strict = {"name": schema["title"], "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif self.format:
            body["response_format"] = {"type": self.format}
        if self.limit_name:
            body[self.limit_name] = budget * self.room
        if self.temperature:
            body["temperature"] = 0
        if stream and self.streams:
            body["stream"] = True
            if self.stream_usage:
                body["stream_options"] = {"include_usage": True}
        return body

    def after(self, error: EndpointError) -> "Dialect":
        """Less demanding, if the error may be about a parameter. Otherwise unchanged."""
        said = error.message.lower()
        simpler_format = replace(self, format=_next(FORMATS, self.format))
        if is_overflow(error):
            # vLLM counts the token limit against the context, and finds the room itself when there is none.
            return replace(self, limit_name="")
        if error.status not in REJECTED:
            # llama.cpp reports a schema that it cannot use as 500, and OpenRouter as 404.
            return simpler_format if error.status in (404, 500, 501) and _FORMAT.search(said) else self
        guesses = (
            ("temperature" in said, replace(self, temperature=False)),
            (_LIMIT.search(said), replace(self, limit_name=_next(LIMIT_NAMES, self.limit_name))),
            ("stream_options" in said, replace(self, stream_usage=False)),
            (re.search(r"\bstream", said), replace(self, streams=False)),
            (re.search(r"\bsystem\b|roles must|developer instruction", said), replace(self, system_role=False)),
            (not is_filtered(error), simpler_format),
        )
        return next((dialect for applies, dialect in guesses if applies and dialect != self), self)

    def with_more_room(self) -> "Dialect":
        return replace(self, room=min(4 * self.room, MOST_ROOM)) if self.limit_name else self


def is_overflow(error: EndpointError) -> bool:
    return error.status == 413 or (error.status in (*REJECTED, 500) and bool(_OVERFLOW.search(error.message.lower())))


def is_filtered(error: EndpointError) -> bool:
    return bool(re.search(r"content[ _](?:filter|management)|moderation|flagged", error.message.lower()))


def _next(options: tuple[str, ...], current: str) -> str:
    return options[min(options.index(current) + 1, len(options) - 1)]
