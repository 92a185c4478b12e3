"""Speaking ASGI directly, for what runs outside Django."""

import json
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from memory.errors import RefusalError

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


async def send_refusal(send: Send, refusal: RefusalError) -> None:
    """The API's form of an error, from outside Django."""
    headers = {"Content-Type": "application/json", **refusal.headers}
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": refusal.status, "headers": encoded})
    body = json.dumps({"field": refusal.field, "cause": refusal.cause})
    await send({"type": "http.response.body", "body": body.encode()})
