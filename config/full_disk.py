"""Saying that the disk is full, where the API's own handlers do not reach."""

import sys
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from memory.disk import full_disk_in
from operations.asgi_messages import Message, Receive, Send, send_refusal


def server_error(request: HttpRequest) -> HttpResponse:
    return _page(sys.exception()) or defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django takes a session that could not be saved for one that was deleted meanwhile."""
    return _page(exception) or defaults.bad_request(request, exception)


def minding_the_disk(app: Any) -> Any:
    """Django spools a large body to disk before any view or middleware runs."""

    async def minded(scope: Message, receive: Receive, send: Send) -> None:
        has_more = False

        async def received() -> Message:
            nonlocal has_more
            message = await receive()
            has_more = message.get("more_body", False)
            return message

        try:
            await app(scope, received, send)
        except OSError as failure:
            if not (refusal := full_disk_in(failure)):
                raise
            while has_more:  # Many clients read no reply until they have sent everything.
                await received()
            await send_refusal(send, refusal)

    return minded


def _page(failure: BaseException | None) -> HttpResponse | None:
    if refusal := full_disk_in(failure):
        return HttpResponse(render_to_string("507.html", {"cause": refusal.cause}), status=refusal.status)
    return None
