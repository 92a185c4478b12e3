"""Changing who belongs to a dataset. Nothing here reaches a person's or a key's access to another dataset."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from memory.access.credentials import revoke_key
from memory.access.roles import CREATE_DATASETS
from memory.actions.draft import locked
from memory.errors import StateError
from memory.models import Dataset, Membership, Role
from memory.waking.sockets import notify


def people_of(dataset: Dataset) -> QuerySet[Membership]:
    return _members(dataset).filter(user__api_key=None)


def keys_of(dataset: Dataset) -> QuerySet[Membership]:
    return _members(dataset).exclude(user__api_key=None).select_related("user__api_key")


def change_role(member: Membership, role: Role, admin: User) -> None:
    with locked(member.dataset):
        if role != Role.ADMIN:
            _require_another_admin(member, admin)
        Membership.objects.filter(pk=member.pk).update(role=role)
        member.role = role


def remove_member(member: Membership, admin: User) -> None:
    """A key that serves only this dataset is revoked. One that reaches further merely loses this dataset."""
    with locked(member.dataset):
        _require_another_admin(member, admin)
        if hasattr(member.user, "api_key") and not reaches_further(member):
            revoke_key(member.user.api_key.prefix)
        member.delete()
        notify(member.dataset_id)  # Their open sockets then close.


def reaches_further(member: Membership) -> bool:
    return member.user.has_perm(CREATE_DATASETS) or member.user.memberships.exclude(pk=member.pk).exists()


def _members(dataset: Dataset) -> QuerySet[Membership]:
    members = dataset.memberships.filter(user__is_active=True, user__api_key__revoked_at=None)
    return members.select_related("user").order_by("pk")


def _require_another_admin(member: Membership, admin: User) -> None:
    """A key cannot open a page, so only a person takes a person's place. The server's owner is never locked out."""
    if member.user.is_superuser:
        raise StateError("member", f"{member.user.username} runs the server, and is admin of every dataset.")
    peers = _members(member.dataset) if hasattr(member.user, "api_key") else people_of(member.dataset)
    admins = list(peers.filter(role=Role.ADMIN).values_list("pk", flat=True)[:2])
    if admins == [member.pk] and not admin.is_superuser:
        raise StateError("member", f"{member.user.username} is the last admin. Make somebody else an admin first.")
