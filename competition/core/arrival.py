"""When a request arrived. Deadlines go by that, however long it then waited for a thread."""

from contextvars import ContextVar
from datetime import datetime, timedelta

from django.utils import timezone

from competition.core.models import WebProcess

GONE_AFTER = timedelta(seconds=30)  # without a report from a web process

current_arrival: ContextVar[datetime | None] = ContextVar("current_arrival", default=None)


def arrived_at() -> datetime:
    """When the last byte of this request reached the server. Outside a request, now."""
    return current_arrival.get() or timezone.now()


def answered_until(moment: datetime) -> bool:
    """Whether every web process has answered each write that had arrived by then."""
    live = WebProcess.objects.filter(seen_at__gt=timezone.now() - GONE_AFTER)
    return not live.filter(answered_until__lt=moment).exists()
