"""Refusals: requests that change nothing, with the field and the cause."""


class RefusalError(Exception):
    status = 422

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field, self.cause = field, cause


class ForbiddenError(RefusalError):
    status = 403


class NotFoundError(RefusalError):
    status = 404


class StateError(RefusalError):
    """The request was sound, but the dataset is not in a state that allows it."""

    status = 409


class TooLargeError(RefusalError):
    status = 413
