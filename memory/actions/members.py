"""Changing who belongs to a dataset. Nothing here reaches a person's or a key's access to another dataset."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction

from memory.access.members import is_key, members_of, people_of
from memory.access.roles import datasets_of, grant, role_in
from memory.actions.draft import locked, revision
from memory.actions.keys import NO_HANDOVER, Handover, end_membership, record_access, settle_keys
from memory.auditing.administration import Cause
from memory.errors import NotFoundError, RefusalError, StateError
from memory.models import ApiKey, Dataset, Membership, Role


def set_role(dataset: Dataset, user: User, role: str, admin: User, handover: Handover = NO_HANDOVER) -> list[ApiKey]:
    """Adds the user, or changes their role. Returns the keys that ended because they are no longer an admin."""
    with revision(dataset, Cause.SET_ROLE, admin.username) as draft:
        was = dataset.memberships.filter(user=user).values_list("role", flat=True).first()
        grant(dataset, user, role)
        record_access(draft, user, {"role": was} if was else None, {"role": role})
        if role == Role.ADMIN:
            if handover.prefixes:
                raise RefusalError("hand_over", "An admin keeps their keys.")
            return []
        ended = settle_keys(draft, user, admin, handover)
        _require_another_admin(dataset, user, was, admin)
        return ended


def change_role(member: Membership, role: str, admin: User, handover: Handover = NO_HANDOVER) -> list[ApiKey]:
    """As `set_role`, but somebody who has just been removed stays removed."""
    with locked(member.dataset):
        return set_role(member.dataset, _current(member).user, role, admin, handover)


def remove_member(member: Membership, admin: User, handover: Handover = NO_HANDOVER) -> list[ApiKey]:
    """A person or a key. Returns the keys that they had made, and that end with them."""
    cause = Cause.REVOKE_KEY if is_key(member.user) else Cause.REMOVE_MEMBER
    with revision(member.dataset, cause, admin.username) as draft:
        member = _current(member)
        end_membership(draft, member)
        ended = settle_keys(draft, member.user, admin, handover)
        _require_another_admin(member.dataset, member.user, member.role, admin)
        return ended


@contextmanager
def changing_account(user: User, admin: User) -> Iterator[list[ApiKey]]:
    """Around a change to the account itself: being inactive, or a superuser, sets its role in every dataset at once.
    The list that it gives is filled with the keys that ended."""
    ended: list[ApiKey] = []
    with transaction.atomic():
        before = _roles(user)
        yield ended
        after = _roles(user)
        for dataset in sorted(before.keys() | after.keys(), key=lambda dataset: dataset.pk):
            was, now = before.get(dataset), after.get(dataset)
            if was != now:
                with revision(dataset, Cause.CHANGE_ACCOUNT, admin.username) as draft:
                    record_access(draft, user, {"role": was} if was else None, {"role": now} if now else None)
                    ended += settle_keys(draft, user, admin) if was == Role.ADMIN else []


def _roles(user: User) -> dict[Dataset, Role | None]:
    stored = User.objects.filter(pk=user.pk, is_active=True, api_key__revoked_at=None).first()
    return {dataset: role_in(dataset, stored) for dataset in datasets_of(stored)} if stored else {}


def _current(member: Membership) -> Membership:
    if found := Membership.objects.filter(pk=member.pk).select_related("user", "dataset").first():
        return found
    raise NotFoundError("member", f"{member.user.username} has just been removed.")


def _require_another_admin(dataset: Dataset, leaver: User, was: str | None, admin: User) -> None:
    """Asked once the leaver and their keys are gone. A key cannot open a page, so only a person takes a person's
    place. The server's owner is never locked out."""
    if leaver.is_superuser:
        raise StateError("member", f"{leaver.username} runs the server, and is admin of every dataset.")
    peers = members_of(dataset) if is_key(leaver) else people_of(dataset)
    if was == Role.ADMIN and not admin.is_superuser and not peers.filter(role=Role.ADMIN).exists():
        raise StateError("member", f"{leaver.username} is the last admin. Make somebody else an admin first.")
