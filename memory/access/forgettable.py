"""What a caller may have forgotten: what they sent themselves or, for an admin, anything."""

from dataclasses import dataclass

from django.db.models import QuerySet

from memory.access.roles import has_role
from memory.access.visibility import Visible
from memory.models import ERASED, Belief, Claim, Role
from memory.models.claims import ClaimQuerySet
from memory.models.end_users import shared_or_of


@dataclass(frozen=True)
class Forgetter:
    visible: Visible
    for_end_user: bool = False  # The call speaks for an end user, who has no part in their key's role.

    @property
    def own_claims(self) -> ClaimQuerySet:
        """Even those that have been withdrawn."""
        if self.for_end_user:
            return self._stated.filter(document__sent_for__in=self.visible.owners)
        return self._stated.filter(document__sender=self.visible.user, document__sent_for=None)

    @property
    def claims(self) -> ClaimQuerySet:
        user = self.visible.user
        is_admin = user is not None and has_role(self.visible.dataset, user, Role.ADMIN)
        return self._stated if is_admin and not self.for_end_user else self.own_claims

    @property
    def facts(self) -> QuerySet[Belief]:
        return self.visible.beliefs.filter(pk__in=self.claims.values("fact")).exclude(text=ERASED)

    def others_state(self, fact: int) -> bool:
        """Whether it would still stand once it was forgotten."""
        return self._stated.standing().filter(fact=fact).exclude(pk__in=self.claims.filter(fact=fact)).exists()

    @property
    def _stated(self) -> ClaimQuerySet:
        stated = Claim.objects.filter(document__dataset=self.visible.dataset, document__erased=False).exclude(fact=None)
        return stated.filter(shared_or_of(*self.visible.owners, path="document"))
