"""The web server: in this process, or in several that gunicorn looks after."""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.core.management import CommandError
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, connection, connections
from django.utils import timezone

from competition.core.models import WebProcess
from competition.core.queue import renew_leases
from competition.site.webserver.server import Server
from competition.submissions.deadlines import due_reveals

THREADS = 8
WEB_SHARE = 0.6  # of the database's connections
OTHER_CONNECTIONS = 3  # a process screens uploads, reports, and watches jobs
BACKLOG = 4096
WAITRESS: dict[str, Any] = {
    "threads": THREADS,
    "backlog": BACKLOG,
    "recv_bytes": 2**18,
    "inbuf_overflow": 2**21,
    "channel_timeout": 20,  # idle browsers give their connections back
    "cleanup_interval": 5,
    "max_request_body_size": sys.maxsize,  # see webserver.body_limits
    "clear_untrusted_proxy_headers": False,
}
REPORT_SECONDS = 3

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=BACKLOG)


def serve_in_threads(listener: socket.socket) -> None:
    with web_server(get_wsgi_application(), listener) as server:
        server.run_while(lambda: True)


@contextmanager
def web_server(
    application: Any, listener: socket.socket, threads: int = THREADS
) -> Iterator[Server]:
    server = Server(
        application,
        listener,
        connection_limit=_most_connections(),
        **WAITRESS | {"threads": threads},
    )
    stopped = threading.Event()
    reporting = threading.Thread(target=_report, args=(server, stopped), daemon=True)
    reporting.start()
    try:
        yield server
    finally:
        server.pool.shutdown()
        stopped.set()
        reporting.join(1)


def _report(server: Server, stopped: threading.Event) -> None:
    """Say how far this process has answered: now and then, and often while a reveal waits."""
    name, next_report = f"{socket.gethostname()}:{os.getpid()}", 0.0
    while not stopped.wait(0.5):
        try:
            if time.monotonic() > next_report or due_reveals():
                next_report, now = time.monotonic() + REPORT_SECONDS, timezone.now()
                WebProcess(name=name, seen_at=now, answered_until=server.answered_until).save()
                renew_leases()  # of quick jobs, which a worker would otherwise run again
        except Exception as error:
            log.warning("This web process could not report to the database: %s", error)
            stopped.wait(1)
        close_old_connections()
    WebProcess.objects.filter(name=name).delete()
    WebProcess.objects.filter(seen_at__lt=timezone.now() - timedelta(days=1)).delete()


def _most_connections() -> int:
    """Each open leaderboard holds one, so a large class needs more than the system's default."""
    if sys.platform == "win32":
        return 500  # it can watch 512 sockets
    import resource

    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 10_000)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return files // 2  # an upload needs a file beside its socket


def threads_for(processes: int) -> int:
    """As many for each as PostgreSQL has connections for, with some left for the workers."""
    if connection.vendor != "postgresql":
        return THREADS
    with connection.cursor() as cursor:
        cursor.execute("SHOW max_connections")
        allowed = int(cursor.fetchone()[0])
    threads = int(allowed * WEB_SHARE) // processes - OTHER_CONNECTIONS
    if threads < 1:
        raise CommandError(
            f"PostgreSQL's {allowed} connections are too few for {processes} web processes. "
            "Raise its max_connections, or lower --processes."
        )
    return min(threads, THREADS)


def serve_in_processes(listener: socket.socket, processes: int) -> None:
    from gunicorn.app.base import BaseApplication  # from the `department` extra

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "threads": threads_for(processes),
        "worker_class": "competition.site.webserver.gunicorn_worker.WaitressWorker",
        "backlog": BACKLOG,
        "control_socket_disable": True,  # it needs a home folder, which the image lacks
        "graceful_timeout": 8,
        "loglevel": "warning",
    }
    application = get_wsgi_application()

    class Gunicorn(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application

    connections.close_all()  # each process must open its own
    Gunicorn().run()
