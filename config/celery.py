from celery import Celery
from django.conf import settings

app = Celery("revisor", broker=settings.REDIS_URL or None, include=["memory.jobs.runners"])
app.conf.update(
    task_default_queue="revisor",
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 2},
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)
# The default, and not just this thread's current app: requests wake workers from many threads.
app.set_default()
