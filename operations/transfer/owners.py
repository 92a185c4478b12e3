"""Whose the imported sessions become."""

from collections import Counter
from collections.abc import Mapping

from django.contrib.auth.models import User

from memory.access.roles import grant
from memory.models import Dataset, Role
from operations.transfer.reading import Export

Owners = dict[tuple[int, str], tuple[int, str]]
"""From a user's id and an end user in the file, to those in the store."""


def settle_owners(export: Export, dataset: Dataset, importer: User, heirs: Mapping[str, User]) -> Owners:
    """Those who get no user here become end users of the importer, and stay apart from each other."""
    users = _users(export, dataset, importer, heirs)
    found = {(each.user_id, each.end_user) for kind in ("session", "guidance") for each in export.of(kind)}
    labels = {(pk, end_user): end_user or export.records["user"][pk].name for pk, end_user in found}
    uses = Counter(labels.values())
    owners = {}
    for (pk, end_user), label in labels.items():
        if pk in users:
            owners[pk, end_user] = users[pk].pk, end_user
        else:
            owners[pk, end_user] = importer.pk, label if uses[label] == 1 else f"{label[:175]} ({pk})"
    return owners


def _users(export: Export, dataset: Dataset, importer: User, heirs: Mapping[str, User]) -> dict[int, User]:
    """Only the owner may put sessions in other people's names. A name in a file never gives anybody a role."""
    users = {}
    for user in export.of("user"):
        if heir := heirs.get(user.name):
            users[user.id] = heir
            if heir != importer:
                grant(dataset, heir, user.role or Role.READER)
        elif importer.is_superuser and (namesake := User.objects.filter(username=user.name).first()):
            users[user.id] = namesake
        elif user.id == export.header.exported_by:
            users[user.id] = importer
        elif importer.is_superuser:
            users[user.id] = User.objects.create_user(user.name)
    return users
