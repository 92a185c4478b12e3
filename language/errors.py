"""What this package refuses, with the field and the cause."""


class RefusalError(Exception):
    status = 422

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(cause)
        self.field, self.cause = field, cause
        self.headers: dict[str, str] = {}


class TooLargeError(RefusalError):
    status = 413


class SettingError(ValueError):
    """A setting that cannot be used. The message names it."""
