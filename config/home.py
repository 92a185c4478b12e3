"""The data directory and the secret that lives in it."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path


def data_directory() -> Path:
    home = Path(os.environ.get("REVISOR_HOME") or user_data_path("revisor", appauthor=False)).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data directory {home} cannot be made ({error.strerror}). Set REVISOR_HOME to a folder you can write."
        ) from error
    return home


def secret_key(home: Path) -> str:
    """Generated at the first start, under a lock because a server and a worker may start together."""
    path = home / "secret-key"
    with FileLock(home / "setup.lock"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
