import ssl
from urllib.parse import urlsplit

from celery import Celery
from django.conf import settings

# Left to itself, Celery accepts any certificate.
VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


def celery_for(redis_url: str) -> Celery:
    made = Celery("revisor", broker=redis_url or None, include=["memory.jobs.runners"], set_as_current=False)
    timeouts = dict.fromkeys(("socket_connect_timeout", "socket_timeout"), settings.REDIS_SECONDS)
    made.conf.update(
        task_default_queue="revisor",
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={**timeouts, "max_retries": 0},  # For a wake-up. A worker tries for ever.
        broker_use_ssl=VERIFIED if urlsplit(redis_url).scheme == "rediss" else False,
        worker_hijack_root_logger=False,
        worker_prefetch_multiplier=1,
    )
    return made


app = celery_for(settings.REDIS_URL)
# The default, and not just this thread's current app: requests wake workers from many threads.
app.set_default()
