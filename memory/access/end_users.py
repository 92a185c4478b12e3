"""Finding the end user whom a call names."""

from django.contrib.auth.models import User

from memory.access.roles import has_role
from memory.errors import NotFoundError, RefusalError
from memory.models import Dataset, EndUser, Role


def own_end_user(dataset: Dataset, user: User, name: str | None) -> EndUser | None:
    """The caller's own of this exact name. None for no name, and for one who has yet to say anything."""
    return dataset.end_users.filter(key=user, name=name).first() if name else None


def speak_for(dataset: Dataset, user: User, name: str) -> EndUser:
    return EndUser.objects.get_or_create(dataset=dataset, key=user, name=name)[0]


def named_end_user(dataset: Dataset, user: User, name: str, key: str | None = None) -> EndUser | None:
    """An analyst may name any key's end user, and anybody else only their own. `key` is a key's name or prefix."""
    found = dataset.end_users.filter(name=name.replace("\0", " ")).select_related("key__api_key")
    if not has_role(dataset, user, Role.ANALYST):
        found = found.filter(key=user)
    fitting = [each for each in found if not key or key in names_of(each.key)]
    if len(fitting) > 1:
        keys = ", ".join(sorted(names_of(each.key)[0] for each in fitting))
        raise RefusalError("key", f"Several keys have an end user of that name. Give `key` too: {keys}.")
    return fitting[0] if fitting else None


def required_end_user(dataset: Dataset, user: User, name: str, key: str | None = None) -> EndUser:
    if found := named_end_user(dataset, user, name, key):
        return found
    raise NotFoundError("end_user", "No end user of that exact name has said anything here.")


def names_of(user: User) -> list[str]:
    """What `key` may be to mean this user. The first is nobody else's."""
    key = getattr(user, "api_key", None)
    return [key.prefix, key.name, user.username] if key else [user.username]
