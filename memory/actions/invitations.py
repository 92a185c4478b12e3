"""Inviting people to a dataset.

An invitation names no account, and signs nobody in. Whoever opens it joins under their own account, or makes one with
a password of their own. So an admin of one dataset never holds the way into an account that has access to another.
"""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from memory.access.roles import grant, role_in
from memory.actions.draft import revision
from memory.actions.keys import record_access
from memory.auditing.administration import Cause
from memory.errors import NotFoundError
from memory.models import Dataset, Invitation, Membership, Role

LIFETIME = timedelta(days=7)
SPENT = "This invitation has been used, cancelled or has expired."


def invite(dataset: Dataset, role: Role, admin: User, note: str = "") -> tuple[Invitation, str]:
    """Also returns the link's path, which cannot be shown again."""
    secret, now = secrets.token_urlsafe(24), timezone.now()
    Invitation.objects.filter(expires_at__lt=now).delete()
    invitation = Invitation.objects.create(
        dataset=dataset, role=role, note=note, invited_by=admin, digest=_digest(secret), expires_at=now + LIFETIME
    )
    return invitation, reverse("join", args=[secret])


def standing_invitations() -> QuerySet[Invitation]:
    """One lapses with its maker's role, or an admin who is removed could return by a link that they had kept."""
    is_admin = Membership.objects.filter(dataset=OuterRef("dataset"), user=OuterRef("invited_by"), role=Role.ADMIN)
    return Invitation.objects.select_related("dataset", "invited_by").filter(
        Exists(is_admin) | Q(invited_by__is_superuser=True),
        invited_by__is_active=True,
        invited_by__api_key__revoked_at=None,
        expires_at__gt=timezone.now(),
    )


def invitation_at(secret: str) -> Invitation | None:
    return standing_invitations().filter(digest=_digest(secret)).first()


def accept(invitation: Invitation, user: User) -> None:
    """Somebody who already has the role keeps theirs, and leaves the link for the person that it was meant for."""
    with revision(invitation.dataset, Cause.ACCEPT_INVITATION, user.username) as draft:
        if not standing_invitations().filter(pk=invitation.pk).exists():
            raise NotFoundError("invitation", SPENT)
        was = role_in(draft.dataset, user)
        if not (was and was.includes(Role(invitation.role))):
            grant(draft.dataset, user, invitation.role)
            after = {"role": invitation.role, "invited_by": invitation.invited_by.username}
            record_access(draft, user, {"role": was} if was else None, after)
            invitation.delete()


def _digest(secret: str) -> str:
    return salted_hmac("invitation", secret, algorithm="sha256").hexdigest()
