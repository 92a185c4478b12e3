"""The list of a person's datasets."""

from typing import cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from memory.access.roles import CREATE_DATASETS, datasets_of, role_in
from memory.models import Belief, Conflict, Document, Kind, State
from memory.pages.views import LAST_OPENED, frame

DATASETS_PER_PAGE = 24
DEMO_PREFIX = "demo-"
FIRST_DEMO = "demo-two-reports"


@login_required
def home(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    page = Paginator(datasets_of(user), DATASETS_PER_PAGE).get_page(request.GET.get("page"))
    datasets = list(page)
    documents = _counts(Document.objects.filter(dataset__in=datasets, end_user=None))
    facts = _counts(Belief.objects.filter(dataset__in=datasets, end_user=None, kind=Kind.FACT, state=State.ALIVE))
    conflicts = _counts(Conflict.objects.filter(dataset__in=datasets, end_user=None, status=Conflict.Status.OPEN))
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
    own = datasets_of(user).order_by("pk")
    demo = own.filter(name__startswith=FIRST_DEMO).last()
    context = {
        "is_home": True,
        "page": page,
        "cards": cards,
        "demo": demo,
        "is_newcomer": not own.exclude(name__startswith=DEMO_PREFIX).exists(),
        "may_create": user.has_perm(CREATE_DATASETS),
    }
    # The nav stays on the dataset that the user came from.
    current = own.filter(name=request.session.get(LAST_OPENED)).first() or demo or own.last()
    return render(request, "home.html", {**context, **(frame(current, user) if current else {})})


def _counts(rows: QuerySet[Document] | QuerySet[Belief] | QuerySet[Conflict]) -> dict[int, int]:
    return dict(rows.order_by().values_list("dataset").annotate(Count("pk")))
