from django.contrib.auth.models import User
from django.db.models import QuerySet

from memory.errors import ForbiddenError, NotFoundError
from memory.models import Dataset, Membership, Role

CREATE_DATASETS = "memory.add_dataset"


def datasets_of(user: User) -> QuerySet[Dataset]:
    return Dataset.objects.all() if user.is_superuser else Dataset.objects.filter(memberships__user=user)


def role_in(dataset: Dataset, user: User) -> Role | None:
    if user.is_superuser:
        return Role.ADMIN
    membership = Membership.objects.filter(dataset=dataset, user=user).first()
    return Role(membership.role) if membership else None


def has_role(dataset: Dataset, user: User, needed: Role) -> bool:
    role = role_in(dataset, user)
    return role is not None and role.includes(needed)


def open_dataset(user: User, name: str, needed: Role) -> Dataset:
    """To an outsider, a dataset looks the same as one that does not exist."""
    dataset = Dataset.objects.filter(name=name).first() if name.isprintable() else None
    role = role_in(dataset, user) if dataset else None
    if dataset is None or role is None:
        raise NotFoundError("dataset", f"There is no dataset named {name!r}, or you are not a member of it.")
    if not role.includes(needed):
        raise ForbiddenError("role", f"This needs the {needed} role in {name!r}, and yours is {role}.")
    return dataset


def require_may_create(user: User) -> None:
    if not user.has_perm(CREATE_DATASETS):
        raise ForbiddenError("role", "You may not create datasets.")


def grant(dataset: Dataset, user: User, role: str) -> None:
    Membership.objects.update_or_create(dataset=dataset, user=user, defaults={"role": role})
