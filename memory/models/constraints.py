from collections.abc import Iterable

from django.db.models import CheckConstraint, Q


def one_of(field: str, values: Iterable[str]) -> CheckConstraint:
    return CheckConstraint(condition=Q(**{f"{field}__in": list(values)}), name=f"%(class)s_{field}_known")


def from_0_to_1(field: str) -> CheckConstraint:
    return CheckConstraint(condition=Q(**{f"{field}__range": (0, 1)}), name=f"%(class)s_{field}_0_to_1")
