"""The caller of a socket or of MCP, which Django's middleware never sees."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.http.request import split_domain_port, validate_host

from memory.access.credentials import user_of_key

Headers = Mapping[str, str]


def headers_of(scope: Mapping[str, Any]) -> Headers:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


def bearer_of(headers: Headers) -> User | None:
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return user_of_key(key) if scheme.lower() == "bearer" else None


def is_our_host(headers: Headers) -> bool:
    return validate_host(split_domain_port(headers.get("host", ""))[0], settings.ALLOWED_HOSTS)


def is_from_another_site(headers: Headers) -> bool:
    """Another port is another site too: browsers send it our cookies."""
    origin = headers.get("origin")
    if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
        return False
    try:
        return urlsplit(origin).netloc != headers.get("host")
    except ValueError:
        return True
