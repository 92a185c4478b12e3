"""End users, and sharing what they said."""

from typing import Any

from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema

from memory.access.end_users import names_of, required_end_user
from memory.access.visibility import Caller, visible_to
from memory.actions.share import share
from memory.api.common import DATASET, EndUserName, Text, caller, dataset_for
from memory.api.paging import Page, Paging
from memory.api.revised import Id, Reasoned, RevisedOut, options, revised_out
from memory.models import Role

router = Router(tags=["end users"])


class EndUserOut(Schema):
    end_user: str
    key: str = Field(description="What to give as `key` with that name.")
    key_name: str
    documents: int = Field(description="How many they have sent.")
    private: int = Field(description="How many of those are private.")


class ShareIn(Reasoned):
    end_user: EndUserName
    key: Text | None = Field(None, max_length=200, description="Where two keys share that name.")
    fact_ids: list[Id] | None = Field(None, min_length=1, description="Left out, all that they said.")


@router.get(f"{DATASET}/end-users", response=Page[EndUserOut])
def list_end_users(request: HttpRequest, name: str, paging: Query[Paging], q: Text = "") -> Any:
    """Those who have said or asked something, by name. `q` keeps the names that hold it."""
    dataset = dataset_for(request, name, Role.ANALYST)
    end_users = dataset.end_users.filter(name__icontains=q[:200])
    theirs = {"user": OuterRef("key"), "end_user": OuterRef("name")}
    has_asked = Exists(dataset.sessions.filter(**theirs)) | Exists(dataset.guidance.filter(**theirs))
    kept = Q(documents__erased=False)
    counted = end_users.select_related("key__api_key").annotate(
        sent=Count("documents", filter=kept), private=Count("documents__end_user", filter=kept)
    )
    return paging.of(
        counted.filter(Q(sent__gt=0) | has_asked).order_by("name", "pk"), lambda page: [*map(_shown, page)]
    )


@router.post(f"{DATASET}/share", response=RevisedOut, summary="Share an end user's private facts")
def share_facts(request: HttpRequest, name: str, body: ShareIn) -> RevisedOut:
    """A member shares only for its own end users. Undo the revision to make them private again."""
    dataset, user = dataset_for(request, name, Role.MEMBER), caller(request)
    end_user = required_end_user(dataset, user, body.end_user, body.key)
    shared = share(dataset, end_user, user.username, fact_ids=body.fact_ids, **options(body))
    return revised_out(dataset, shared, visible_to(Caller(dataset, user, [end_user])))


def _shown(end_user: Any) -> EndUserOut:
    key, *others = names_of(end_user.key)
    counts = {"documents": end_user.sent, "private": end_user.private}
    return EndUserOut(end_user=end_user.name, key=key, key_name=next(iter(others), key), **counts)
