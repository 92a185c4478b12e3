"""The list of a person's datasets."""

from typing import cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from memory.access.roles import CREATE_DATASETS, datasets_of, role_in
from memory.models import Belief, Conflict, Document, Kind, Role, State
from memory.pages.navigation import links_for

DATASETS_PER_PAGE = 24
DEMO_PREFIX = "demo-"


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    page = Paginator(datasets_of(user), DATASETS_PER_PAGE).get_page(request.GET.get("page"))
    datasets = list(page)
    documents = _counts(Document.objects.filter(dataset__in=datasets))
    facts = _counts(Belief.objects.filter(dataset__in=datasets, kind=Kind.FACT, state=State.ALIVE))
    conflicts = _counts(Conflict.objects.filter(dataset__in=datasets, status=Conflict.Status.OPEN))
    cards = [
        {
            "name": dataset.name,
            "role": role_in(dataset, user),
            "documents": documents.get(dataset.pk, 0),
            "facts": facts.get(dataset.pk, 0),
            "conflicts": conflicts.get(dataset.pk, 0),
        }
        for dataset in datasets
    ]
    demos = datasets_of(user).filter(name__startswith=DEMO_PREFIX)
    context = {
        "page": page,
        "cards": cards,
        "demo": demos.order_by("pk").first(),
        "may_create": user.has_perm(CREATE_DATASETS),
        "links": links_for(datasets[0].name, role_in(datasets[0], user) or Role.READER) if datasets else [],
    }
    return render(request, "home.html", context)


def _counts(rows: QuerySet[Document] | QuerySet[Belief] | QuerySet[Conflict]) -> dict[int, int]:
    return dict(rows.order_by().values_list("dataset").annotate(Count("pk")))
