"""A dataset's people, invitations and keys. Every route needs the admin role."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from memory.access.credentials import create_key, user_of_key
from memory.actions.invitations import invite, standing_invitations
from memory.actions.members import change_role, keys_of, people_of, reaches_further, remove_member
from memory.api.common import DATASET, Body, FilledText, Text, caller, dataset_for, one
from memory.api.paging import Page, Paging
from memory.models import Invitation, Membership, Role
from memory.shapes import shape

router = Router(tags=["members"])


class RoleIn(Body):
    role: Role


class InvitationIn(Body):
    role: Role = Role.MEMBER
    note: Text = Field("", max_length=100, description="Whom it is meant for. Only admins see it.")


class KeyIn(Body):
    name: FilledText = Field(max_length=100, examples=["support-bot"])
    role: Role = Role.MEMBER


class MemberOut(Schema):
    id: int
    name: str
    role: Role
    runs_server: bool = Field(description="Such a person is admin of every dataset.")


class InvitationOut(Schema):
    id: int
    role: Role
    note: str
    invited_by: str
    expires_at: datetime


class NewInvitation(InvitationOut):
    link: str = Field(description="It works once, and cannot be shown again.")


class KeyOut(Schema):
    id: int
    name: str
    prefix: str
    role: Role
    created_at: datetime
    reaches_further: bool = Field(description="It has other datasets, or may create them.")


class NewKey(KeyOut):
    key: str = Field(description="It cannot be shown again.")


@router.get(f"{DATASET}/members", response=Page[MemberOut])
def list_members(request: HttpRequest, name: str, paging: Query[Paging]) -> Any:
    return paging.of(people_of(dataset_for(request, name, Role.ADMIN)), lambda page: [*map(_member_out, page)])


@router.patch(f"{DATASET}/members/{{member_id}}", response=MemberOut)
def set_role(request: HttpRequest, name: str, member_id: int, body: RoleIn) -> MemberOut:
    member = one(people_of(dataset_for(request, name, Role.ADMIN)), member_id)
    change_role(member, body.role, caller(request))
    return _member_out(member)


@router.delete(f"{DATASET}/members/{{member_id}}", response={204: None})
def delete_member(request: HttpRequest, name: str, member_id: int) -> Any:
    """What they added stays."""
    remove_member(one(people_of(dataset_for(request, name, Role.ADMIN)), member_id), caller(request))
    return Status(204, None)


@router.get(f"{DATASET}/invitations", response=Page[InvitationOut])
def list_invitations(request: HttpRequest, name: str, paging: Query[Paging]) -> Any:
    waiting = standing_invitations().filter(dataset=dataset_for(request, name, Role.ADMIN)).order_by("-pk")
    return paging.of(waiting, lambda page: [*map(_invitation_out, page)])


@router.post(f"{DATASET}/invitations", response={201: NewInvitation})
def create_invitation(request: HttpRequest, name: str, body: InvitationIn) -> Any:
    """Whoever opens the link within seven days joins with their own account, or makes one."""
    invitation, path = invite(dataset_for(request, name, Role.ADMIN), body.role, caller(request), body.note.strip())
    return Status(201, NewInvitation(**dict(_invitation_out(invitation)), link=request.build_absolute_uri(path)))


@router.delete(f"{DATASET}/invitations/{{invitation_id}}", response={204: None})
def cancel_invitation(request: HttpRequest, name: str, invitation_id: int) -> Any:
    one(dataset_for(request, name, Role.ADMIN).invitations.all(), invitation_id).delete()
    return Status(204, None)


@router.get(f"{DATASET}/keys", response=Page[KeyOut])
def list_keys(request: HttpRequest, name: str, paging: Query[Paging]) -> Any:
    return paging.of(keys_of(dataset_for(request, name, Role.ADMIN)), lambda page: [*map(_key_out, page)])


@router.post(f"{DATASET}/keys", response={201: NewKey})
def create_dataset_key(request: HttpRequest, name: str, body: KeyIn) -> Any:
    """The key opens only this dataset."""
    dataset = dataset_for(request, name, Role.ADMIN)
    secret = create_key(" ".join(body.name.split()), dataset, body.role)
    return Status(201, NewKey(**dict(_key_out(keys_of(dataset).get(user=user_of_key(secret)))), key=secret))


@router.delete(f"{DATASET}/keys/{{key_id}}", response={204: None})
def delete_key(request: HttpRequest, name: str, key_id: int) -> Any:
    """Revokes it. A key that reaches further loses only this dataset."""
    remove_member(one(keys_of(dataset_for(request, name, Role.ADMIN)), key_id), caller(request))
    return Status(204, None)


def _member_out(member: Membership) -> MemberOut:
    user = member.user
    role = Role.ADMIN if user.is_superuser else Role(member.role)
    return MemberOut(id=member.pk, name=user.username, role=role, runs_server=user.is_superuser)


def _invitation_out(invitation: Invitation) -> InvitationOut:
    return shape(InvitationOut, invitation, invited_by=invitation.invited_by.username)


def _key_out(member: Membership) -> KeyOut:
    return shape(KeyOut, member.user.api_key, id=member.pk, role=member.role, reaches_further=reaches_further(member))
