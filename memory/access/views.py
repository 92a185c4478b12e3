from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET

from memory.access.credentials import use_sign_in_link


@require_GET
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := use_sign_in_link(secret):
        login(request, user)
    return redirect("/" if request.user.is_authenticated else f"{reverse('sign-in')}?link=spent")
