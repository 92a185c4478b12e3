import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError
from filelock import FileLock


def open_store() -> None:
    """Set Django up and migrate, so that any command works on a new data directory."""
    django.setup()
    import config.celery  # noqa: F401

    try:
        with FileLock(settings.REVISOR_HOME / "setup.lock"):
            call_command("migrate", verbosity=0, skip_checks=True)
    except OperationalError as error:
        raise ImproperlyConfigured(f"The database cannot be opened: {error}") from error
