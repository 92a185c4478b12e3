"""A dataset's people and invitations. Every route needs the admin role."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status

from memory.access.members import people_of
from memory.actions.invitations import invite, standing_invitations
from memory.actions.members import change_role, remove_member
from memory.api.common import DATASET, Body, Text, caller, dataset_for, one
from memory.api.keys import HandoverIn
from memory.api.paging import Page, Paging
from memory.models import Invitation, Membership, Role
from memory.shapes import shape

router = Router(tags=["members"])


class RoleIn(HandoverIn, Body):
    role: Role


class InvitationIn(Body):
    role: Role = Role.MEMBER
    note: Text = Field("", max_length=100, description="Whom it is meant for. Only admins see it.")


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


@router.get(f"{DATASET}/members", response=Page[MemberOut])
def list_members(request: HttpRequest, name: str, paging: Query[Paging]) -> Any:
    return paging.of(people_of(dataset_for(request, name, Role.ADMIN)), lambda page: [*map(_member_out, page)])


@router.patch(f"{DATASET}/members/{{member_id}}", response=MemberOut)
def set_role(request: HttpRequest, name: str, member_id: int, body: RoleIn) -> MemberOut:
    """The keys that somebody made end when they stop being an admin, unless they are handed over."""
    dataset = dataset_for(request, name, Role.ADMIN)
    member = one(people_of(dataset), member_id)
    change_role(member, body.role, caller(request), body.within(dataset))
    member.role = body.role
    return _member_out(member)


@router.delete(f"{DATASET}/members/{{member_id}}", response={204: None})
def delete_member(request: HttpRequest, name: str, member_id: int, handover: Query[HandoverIn]) -> Any:
    """What they added stays. The keys that they made end, unless they are handed over."""
    dataset = dataset_for(request, name, Role.ADMIN)
    remove_member(one(people_of(dataset), member_id), caller(request), handover.within(dataset))
    return Status(204, None)


@router.get(f"{DATASET}/invitations", response=Page[InvitationOut])
def list_invitations(request: HttpRequest, name: str, paging: Query[Paging]) -> Any:
    waiting = standing_invitations().filter(dataset=dataset_for(request, name, Role.ADMIN)).order_by("-pk")
    return paging.of(waiting, lambda page: [*map(_invitation_out, page)])


@router.post(f"{DATASET}/invitations", response={201: NewInvitation})
def create_invitation(request: HttpRequest, name: str, body: InvitationIn) -> Any:
    """Whoever opens the link within seven days joins with their own account, or makes one."""
    invitation, path = invite(dataset_for(request, name, Role.ADMIN), body.role, caller(request), body.note.strip())
    link = request.build_absolute_uri(settings.PUBLIC_URL + path)
    return Status(201, NewInvitation(**dict(_invitation_out(invitation)), link=link))


@router.delete(f"{DATASET}/invitations/{{invitation_id}}", response={204: None})
def cancel_invitation(request: HttpRequest, name: str, invitation_id: int) -> Any:
    one(dataset_for(request, name, Role.ADMIN).invitations.all(), invitation_id).delete()
    return Status(204, None)


def _member_out(member: Membership) -> MemberOut:
    user = member.user
    role = Role.ADMIN if user.is_superuser else Role(member.role)
    return MemberOut(id=member.pk, name=user.username, role=role, runs_server=user.is_superuser)


def _invitation_out(invitation: Invitation) -> InvitationOut:
    return shape(InvitationOut, invitation, invited_by=invitation.invited_by.username)
