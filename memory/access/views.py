import math
import unicodedata
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from memory.access.credentials import sign_in_link_at, spend
from memory.access.rates import Rate
from memory.limits import SIGN_IN_FAILURES, SIGN_IN_FAILURES_IN_ALL, SIGN_IN_SECONDS

View = Callable[..., HttpResponseBase]

BY_ADDRESS = Rate("sign-in-address", SIGN_IN_FAILURES_IN_ALL, SIGN_IN_SECONDS)
BY_BOTH = Rate("sign-in", SIGN_IN_FAILURES, SIGN_IN_SECONDS)
BY_NAME = Rate("sign-in-name", SIGN_IN_FAILURES_IN_ALL, SIGN_IN_SECONDS)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link spends nothing, so a mail scanner or a chat's preview gets no session.

    Not rate limited: a link cannot be guessed, and is the way in for someone whose name is locked."""
    link = sign_in_link_at(secret)
    if link and request.method != "POST":
        return render(request, "sign_in_link.html", {"person": link.user})
    if link and spend(link):
        login(request, link.user)
    return redirect("/" if request.user.is_authenticated else f"{reverse('sign-in')}?link=spent")


def limit_failures(view: View) -> View:
    """For a view that takes a password, and redirects when it is right."""

    @wraps(view)
    def limited(request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponseBase:
        if request.method != "POST":
            return view(request, *arguments, **options)
        # As the form will read it, so that another spelling of a name gets no further tries.
        name = unicodedata.normalize("NFKC", request.POST.get("username", "").strip())
        address = request.META.get("REMOTE_ADDR", "")
        # A try is counted first, so that many at once cannot slip through. One that is refused counts no further,
        # so that a single address cannot lock a name for everyone.
        counts = ((BY_ADDRESS, address), (BY_BOTH, f"{address} {name}"), (BY_NAME, name))
        for rate, who in counts:
            if wait := rate.count(who):
                refusal = render(request, "429.html", {"minutes": math.ceil(wait / 60)}, status=429)
                refusal["Retry-After"] = wait
                return refusal
        response = view(request, *arguments, **options)
        if response.status_code == 302:
            for rate, who in counts:
                rate.count(who, -1)
        return response

    return limited
