"""Ninja ignores whatever a view does not ask for. Every route refuses it, as a body refuses an unknown field."""

import contextlib
import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict

from memory.access.parameters import require_known

MULTIPART = "multipart/form-data"


def refusing_the_unknown(view: Callable[..., Any]) -> Callable[..., Any]:
    """For `add_decorator`. It runs once the caller is known, and before the view."""
    models = {model.__ninja_param_source__: model for model in view._ninja_operation.models}  # type: ignore[attr-defined]

    def check(given: "MultiValueDict[str, Any]", source: str, noun: str) -> None:
        model = models.get(source)
        known = getattr(model, "__ninja_flatten_map__", model.model_fields) if model else ()
        require_known(given, known, noun, repeatable=model.__ninja_collection_fields__ if model else ())

    @wraps(view)
    def strict(request: HttpRequest, **values: Any) -> Any:
        check(request.GET, "query", "query parameter")
        if "body" not in models:  # A body is read as JSON whatever its content type, and checks its own fields.
            check(_fields(request), "form", "field")
            check(request.FILES, "file", "file field")
        return view(request, **values)

    return strict


def _fields(request: HttpRequest) -> "MultiValueDict[str, Any]":
    if request.content_type != MULTIPART:
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(body := json.loads(request.body), dict):
                return MultiValueDict({name: [value] for name, value in body.items()})
    return request.POST
