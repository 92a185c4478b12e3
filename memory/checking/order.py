"""Which of two claims the judge is shown as the earlier."""

from collections.abc import Iterable

from memory.models import Claim


def in_order(one: Claim, other: Claim) -> tuple[Claim, Claim]:
    """As they were said or, where that is unknown, as they arrived."""
    if are_unordered(one, other):
        return (one, other) if one.place.turn <= other.place.turn else (other, one)
    return (one, other) if other.may_follow(one) else (other, one)


def are_unordered(one: Claim, other: Claim) -> bool:
    """Either may then update the other, by wording a change."""
    return one.may_follow(other) and other.may_follow(one)


def by_lateness(claims: Iterable[Claim]) -> list[Claim]:
    """Of one fact's claims, the last speaks for it."""
    return sorted(claims, key=lambda claim: claim.place.lateness)
