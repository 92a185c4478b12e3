"""Refusals: requests that change nothing, with the field and the cause."""


class RefusalError(Exception):
    status = 422

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field, self.cause = field, cause
        self.headers: dict[str, str] = {}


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


class TooLargeError(RefusalError):
    status = 413


class TooFastError(RefusalError):
    status = 429

    def __init__(self, field: str, cause: str, retry_after: int) -> None:
        super().__init__(field, cause)
        self.headers["Retry-After"] = str(retry_after)
