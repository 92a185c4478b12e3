"""Refusing a body past the limit while it arrives. Django would first spool all of it to disk."""

import json
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from memory.errors import RefusalError, TooLargeError

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class BodyLimit:
    def __init__(self, app: Any, limit: int) -> None:
        self.app, self.limit = app, limit

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size <= self.limit:
                return message
            # Many clients read no reply until they have sent everything, so a moderate excess is read and dropped.
            while message.get("more_body") and size < 10 * self.limit:
                message = await receive()
                size += len(message.get("body", b""))
            await self._refuse(send)
            return {"type": "http.disconnect"}

        if int(dict(scope["headers"]).get(b"content-length", 0)) >= 10 * self.limit:
            await self._refuse(send)
        else:
            await self.app(scope, counted, send)

    async def _refuse(self, send: Send) -> None:
        cause = f"A request may carry {self.limit // 2**20} MB at most. Send it in parts."
        refusal = TooLargeError("body", cause)
        refusal.headers["Connection"] = "close"
        await send_refusal(send, refusal)


async def send_refusal(send: Send, refusal: RefusalError) -> None:
    """The API's form of an error, from outside Django."""
    headers = {"Content-Type": "application/json", **refusal.headers}
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": refusal.status, "headers": encoded})
    body = json.dumps({"field": refusal.field, "cause": refusal.cause})
    await send({"type": "http.response.body", "body": body.encode()})
