"""Pages are shells: they check access, and their scripts call the API."""

from typing import Any, cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path

from memory.access.roles import datasets_of, open_dataset, role_in
from memory.access.visibility import Caller, Visible, visible_to
from memory.errors import NotFoundError, RefusalError
from memory.models import Dataset, Role
from memory.pages.navigation import PAGES, links_for, title_of

DATASETS_IN_SWITCHER = 30
LAST_OPENED = "dataset"


def page_route(word: str) -> URLPattern:
    """/datasets/<name>/<word>, which renders <word>.html for the role that `PAGES` names."""
    return path(f"datasets/<name>/{word}", dataset_page, {"word": word}, name=word)


@login_required
def dataset_page(request: HttpRequest, name: str, word: str) -> HttpResponse:
    try:
        dataset = open_dataset(cast(User, request.user), name, PAGES[word])
    except RefusalError as refusal:
        return _refused(request, refusal)
    return _page(request, dataset, word, f"{word}.html")


@login_required
def document_page(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    try:
        dataset = open_dataset(cast(User, request.user), name, PAGES["documents"])
        if not (document := _visible(request, dataset).documents.defer("text").filter(pk=pk).first()):
            raise NotFoundError("document", f"There is no document {pk} in {name!r}.")
    except RefusalError as refusal:
        return _refused(request, refusal)
    return _page(request, dataset, "documents", "document.html", document=document)


@login_required
def entity_page(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    try:
        dataset = open_dataset(cast(User, request.user), name, PAGES["entities"])
        visible = _visible(request, dataset)
        if not (entity := next(iter(visible.seen(visible.entities.filter(pk=pk))), None)):
            raise NotFoundError("entity", f"There is no entity {pk} in {name!r}. It may have been erased.")
    except RefusalError as refusal:
        return _refused(request, refusal)
    if entity.merged_into:
        return redirect("entity", name, entity.current.pk)
    return _page(request, dataset, "entities", "entity.html", entity=entity)


@login_required
def import_page(request: HttpRequest) -> HttpResponse:
    return render(request, "import.html")


def frame(dataset: Dataset, user: User) -> dict[str, Any]:
    """What base.html needs to show a dataset's nav."""
    role = role_in(dataset, user) or Role.READER
    links = links_for(dataset.name, role)
    return {
        "dataset": dataset,
        "role": role,
        "public_url": settings.PUBLIC_URL,
        "may": {each.value: role.includes(each) for each in Role},
        "links": [link for link in links if not link.purpose],
        "menu": {link.word: link for link in links if link.purpose},
        "switcher": datasets_of(user).values_list("name", flat=True)[:DATASETS_IN_SWITCHER],
    }


def _visible(request: HttpRequest, dataset: Dataset) -> Visible:
    named = request.GET.get("end_user"), request.GET.get("key")
    return visible_to(Caller.naming(dataset, cast(User, request.user), *named))


def _page(request: HttpRequest, dataset: Dataset, word: str, template: str, **extra: Any) -> HttpResponse:
    if request.session.get(LAST_OPENED) != dataset.name:
        request.session[LAST_OPENED] = dataset.name
    return render(
        request, template, {**frame(dataset, cast(User, request.user)), "word": word, "title": title_of(word), **extra}
    )


def _refused(request: HttpRequest, refusal: RefusalError) -> HttpResponse:
    return render(request, f"{refusal.status}.html", {"cause": refusal.cause}, status=refusal.status)
