"""A dataset's keys. Every route needs the admin role."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from memory.access.members import keys_made_by, keys_of, may_rotate, members_of, reaches_further
from memory.actions import keys as actions
from memory.actions.members import remove_member
from memory.api.common import DATASET, Body, FilledText, caller, dataset_for, one
from memory.api.paging import Page, Paging
from memory.models import Dataset, Membership, Role
from memory.shapes import shape

router = Router(tags=["members"])
KEY = f"{DATASET}/keys/{{key_id}}"


class KeyIn(Body):
    name: FilledText = Field(max_length=100, examples=["support-bot"])
    role: Role = Role.MEMBER


class HandoverIn(Schema):
    hand_over: list[int] = Field(
        [], max_length=1000, description="The ids of the keys that they made and that go on working. The rest end."
    )
    heir: int | None = Field(None, description="The id of the member who takes those keys, if not the caller.")

    def within(self, dataset: Dataset) -> actions.Handover:
        prefixes = [one(keys_of(dataset), pk).user.api_key.prefix for pk in self.hand_over]
        return actions.Handover(prefixes, None if self.heir is None else one(members_of(dataset), self.heir).user)


class KeyFilters(Schema):
    made_by: int | None = Field(None, description="A member's or a key's id. Keeps those that would end with them.")


class KeyOut(Schema):
    id: int
    name: str
    prefix: str
    role: Role
    created_at: datetime
    made_by: str | None = Field(description="Who made it, last rotated it, or took it over. Null if it is not known.")
    handed_over_from: str | None = Field(description="Who left it behind, and knows its secret until it is rotated.")
    reaches_further: bool = Field(description="It has other datasets, or may create them.")
    may_rotate: bool = Field(description="Whether the caller may.")


class NewKey(KeyOut):
    key: str = Field(description="It cannot be shown again.")


@router.get(f"{DATASET}/keys", response=Page[KeyOut])
def list_keys(request: HttpRequest, name: str, paging: Query[Paging], filters: Query[KeyFilters]) -> Any:
    dataset = dataset_for(request, name, Role.ADMIN)
    keys = keys_of(dataset)
    if filters.made_by is not None:
        made = keys_made_by(one(members_of(dataset), filters.made_by).user, dataset)
        keys = keys.filter(pk__in=[each.pk for each in made])
    return paging.of(keys, lambda page: [_key_out(each, caller(request)) for each in page])


@router.post(f"{DATASET}/keys", response={201: NewKey})
def create_dataset_key(request: HttpRequest, name: str, body: KeyIn) -> Any:
    """The key opens only this dataset."""
    dataset, admin = dataset_for(request, name, Role.ADMIN), caller(request)
    member, secret = actions.make_key(dataset, " ".join(body.name.split()), body.role, admin)
    return Status(201, NewKey(**dict(_key_out(member, admin)), key=secret))


@router.post(f"{KEY}/rotate", response=NewKey)
def rotate_key(request: HttpRequest, name: str, key_id: int) -> NewKey:
    """The old secret ends at once. The key keeps its prefix, roles, end users and sessions."""
    keys, admin = keys_of(dataset_for(request, name, Role.ADMIN)), caller(request)
    member = one(keys, key_id)
    secret = actions.rotate_key(member.user.api_key, admin)
    return NewKey(**dict(_key_out(member, admin)), key=secret)


@router.delete(KEY, response={204: None})
def delete_key(request: HttpRequest, name: str, key_id: int, handover: Query[HandoverIn]) -> Any:
    """Revokes it, with the keys that it made. A key that reaches further loses only this dataset."""
    dataset = dataset_for(request, name, Role.ADMIN)
    remove_member(one(keys_of(dataset), key_id), caller(request), handover.within(dataset))
    return Status(204, None)


def _key_out(member: Membership, admin: User) -> KeyOut:
    key = member.user.api_key
    return shape(
        KeyOut,
        key,
        id=member.pk,
        role=member.role,
        made_by=key.made_by.username if key.made_by else None,
        handed_over_from=key.handed_over_from or None,
        reaches_further=reaches_further(member),
        may_rotate=may_rotate(admin, member),
    )
