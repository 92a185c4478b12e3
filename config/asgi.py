import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import path

from config.body_limit import BodyLimit

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
http = get_asgi_application()

# These need Django to be set up.
import config.celery  # noqa: E402, F401
from memory.live.socket import DatasetSocket  # noqa: E402

application = ProtocolTypeRouter(
    {
        "http": BodyLimit(http, settings.MAX_BODY_BYTES),
        "websocket": URLRouter([path("ws/datasets/<name>", DatasetSocket.as_asgi())]),
    }
)
