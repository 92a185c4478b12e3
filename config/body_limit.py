"""Refusing a body past the limit while it arrives. Django would first spool all of it to disk."""

from typing import Any

from memory.errors import TooLargeError
from memory.limits import FILE_SIZE
from operations.asgi_messages import Message, Receive, Send, send_refusal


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
        cause = f"A request may carry {FILE_SIZE} at most. Send it in parts."
        refusal = TooLargeError("body", cause)
        refusal.headers["Connection"] = "close"
        await send_refusal(send, refusal)
