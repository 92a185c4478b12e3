"""The people and keys of a dataset, and who made which key."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from memory.access.roles import CREATE_DATASETS
from memory.models import ApiKey, Dataset, Membership, Role


def members_of(dataset: Dataset) -> QuerySet[Membership]:
    members = dataset.memberships.filter(user__is_active=True, user__api_key__revoked_at=None)
    return members.select_related("user").order_by("pk")


def people_of(dataset: Dataset) -> QuerySet[Membership]:
    return members_of(dataset).filter(user__api_key=None)


def keys_of(dataset: Dataset) -> QuerySet[Membership]:
    return members_of(dataset).exclude(user__api_key=None).select_related("user__api_key__made_by")


def keys_made_by(user: User, dataset: Dataset) -> list[Membership]:
    """With the keys that those keys made. One that may create datasets was made for none of them."""
    keys = dataset.memberships.filter(user__in=descendants_of(user), user__api_key__revoked_at=None).order_by("pk")
    return [each for each in keys.select_related("user__api_key__made_by") if not may_create(each.user)]


def descendants_of(user: User) -> set[int]:
    """The users of every key whose secret this one has seen, or could have got with one that they have seen."""
    found, latest = {user.pk}, {user.pk}
    while latest := set(ApiKey.objects.filter(made_by__in=latest).values_list("user", flat=True)) - found:
        found |= latest
    return found - {user.pk}


def is_key(user: User) -> bool:
    return hasattr(user, "api_key")


def is_admin(dataset: Dataset, user: User) -> bool:
    """As the store has it now, whatever the user was when the call began."""
    runs_server = User.objects.filter(pk=user.pk, is_superuser=True, is_active=True)
    return members_of(dataset).filter(user=user, role=Role.ADMIN).exists() or runs_server.exists()


def may_create(user: User) -> bool:
    return user.has_perm(CREATE_DATASETS)


def reaches_further(member: Membership) -> bool:
    return may_create(member.user) or member.user.memberships.exclude(pk=member.pk).exists()


def may_rotate(user: User, key: Membership) -> bool:
    """For an admin of the key's dataset, whom a new secret must open nothing more."""
    return user.is_superuser or user == key.user or not reaches_further(key)
