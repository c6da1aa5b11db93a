"""Celery's configuration, the same for an embedded worker and for Redis."""

from celery import Celery
from django.conf import settings


def make_app(polling_interval: float = 1) -> Celery:
    # Without Django's fix-up, which would close the database connection after every task.
    app = Celery("holdout", set_as_current=False, fixups=[])
    in_memory = {"polling_interval": polling_interval}
    in_redis = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 10}
    app.conf.update(
        broker_url=settings.BROKER_URL or "memory://localhost/",
        broker_transport_options=in_redis if settings.BROKER_URL else in_memory,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        task_routes={"score": "scores", "score_refits": "refits", "rebuild_standings": "standings"},
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app
