"""Pages are shells: they check access, and their scripts call the API."""

from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path

from memory.access.roles import datasets_of, open_dataset, role_in
from memory.errors import RefusalError
from memory.models import Dataset, Role
from memory.pages.navigation import PAGES, links_for

DATASETS_IN_SWITCHER = 30
LAST_OPENED = "dataset"


def page_route(word: str) -> URLPattern:
    """/datasets/<name>/<word>, which renders <word>.html for the role that `PAGES` names."""
    return path(f"datasets/<name>/{word}", dataset_page, {"word": word}, name=word)


@login_required
def dataset_page(request: HttpRequest, name: str, word: str, template: str = "", **extra: Any) -> HttpResponse:
    user = cast(User, request.user)
    try:
        dataset = open_dataset(user, name, PAGES[word])
    except RefusalError as refusal:
        return render(request, f"{refusal.status}.html", {"cause": refusal.cause}, status=refusal.status)
    if request.session.get(LAST_OPENED) != name:
        request.session[LAST_OPENED] = name
    return render(request, template or f"{word}.html", {**frame(dataset, user), "word": word, **extra})


def frame(dataset: Dataset, user: User) -> dict[str, Any]:
    """What base.html needs to show a dataset's nav."""
    role = role_in(dataset, user) or Role.READER
    return {
        "dataset": dataset,
        "role": role,
        "may": {each.value: role.includes(each) for each in Role},
        "links": links_for(dataset.name, role),
        "switcher": datasets_of(user).values_list("name", flat=True)[:DATASETS_IN_SWITCHER],
    }
