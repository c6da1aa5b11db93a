"""The web servers: waitress in this process, or gunicorn in several."""

import socket
import sys
from typing import Any

import waitress
from django.core.wsgi import get_wsgi_application
from django.db import connections

from competition.core.middleware import MAX_BODY_BYTES

THREADS = 8
WAITRESS: dict[str, Any] = {
    "threads": THREADS,
    "recv_bytes": 2**18,
    "inbuf_overflow": 2**21,
    "asyncore_use_poll": True,
    "channel_timeout": 20,  # idle browsers give their connections back
    "cleanup_interval": 5,
    # Up to here a body too large gets our own refusal; past it, waitress's, at once.
    "max_request_body_size": MAX_BODY_BYTES + 2**26,
    "clear_untrusted_proxy_headers": False,
}


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=2048)


def serve_in_threads(listener: socket.socket) -> None:
    limit = _most_connections()
    application = get_wsgi_application()
    waitress.create_server(
        application, sockets=[listener], connection_limit=limit, **WAITRESS
    ).run()


def _most_connections() -> int:
    """Each open leaderboard holds one, so a large class needs more than the system's default."""
    if sys.platform == "win32":
        return 500  # it can watch 512 sockets
    import resource

    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = 10_000 if hard == resource.RLIM_INFINITY else min(hard, 10_000)
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return files // 2  # an upload needs a file beside its socket


def serve_in_processes(listener: socket.socket, processes: int) -> None:
    from gunicorn.app.base import BaseApplication  # from the `department` extra

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "threads": THREADS,
        "keepalive": 20,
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
