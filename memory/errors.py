"""Refusals: requests that change nothing, with the field and the cause."""

from language.errors import RefusalError, TooLargeError

__all__ = [
    "DiskFullError",
    "ForbiddenError",
    "NotFoundError",
    "RefusalError",
    "StateError",
    "TooFastError",
    "TooLargeError",
    "UnknownCallerError",
]


class UnknownCallerError(RefusalError):
    status = 401

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.headers["WWW-Authenticate"] = "Bearer"


class ForbiddenError(RefusalError):
    status = 403


class NotFoundError(RefusalError):
    status = 404


class StateError(RefusalError):
    """The request was sound, but the dataset is not in a state that allows it."""

    status = 409


class DiskFullError(RefusalError):
    status = 507


class TooFastError(RefusalError):
    status = 429

    def __init__(self, field: str, cause: str, retry_after: int) -> None:
        super().__init__(field, cause)
        self.headers["Retry-After"] = str(retry_after)
