"""The loop that takes in requests, and the pool of threads that answers them."""

import logging
import shutil
import socket
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import close_old_connections, connections
from django.http import HttpRequest
from django.utils import timezone
from waitress import wasyncore
from waitress.adjustments import Adjustments
from waitress.server import TcpWSGIServer
from waitress.task import ThreadedTaskDispatcher

from competition.core.errors import OUTAGE, Unavailable
from competition.site.webserver.body_limits import BodyLimit, body_limit
from competition.site.webserver.connection import Connection, Request

TICK = timedelta(seconds=0.2)
CHECK_ROOM_EVERY = 2**22  # bytes received
KEEP_FREE = 2**28  # bytes of the disk that bodies are spooled on
NO_ROOM = "The server is receiving too much at once, so this was not taken. Try again in a minute."

log = logging.getLogger(__name__)


class ThreadPool(ThreadedTaskDispatcher):  # type: ignore[misc]
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size, self.resizing = 0, threading.Lock()
        self.grow(size)

    def grow(self, by: int) -> None:
        with self.resizing:
            self.size += by
            self.set_thread_count(self.size)

    def handler_thread(self, number: int) -> None:
        super().handler_thread(number)
        connections.close_all()


class Server(TcpWSGIServer):  # type: ignore[misc]
    channel_class = Connection
    active_channels: dict[int, Connection]

    def __init__(self, application: Any, listener: socket.socket, **options: Any) -> None:
        adjustments = Adjustments(sockets=[listener], **options)
        self.pool, self.screening = (
            ThreadPool(adjustments.threads),
            ThreadPoolExecutor(1, "screening"),
        )
        # Threads start no request while the loop reads, or they would slow it and its stamps.
        self.between_reads = threading.Event()
        self.answered_until = self.ticked_at = timezone.now()
        self.unchecked_bytes = 0
        super().__init__(
            application,
            _sock=listener,
            dispatcher=self.pool,
            adj=adjustments,
            bind_socket=False,
            sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
        )

    def run_while(self, go_on: Callable[[], bool]) -> None:
        """`go_on` is asked a few times a second."""
        while True:
            started = timezone.now()
            try:
                wasyncore.loop(TICK.total_seconds(), use_poll=True, map=self._map, count=1)
            finally:
                self.between_reads.set()
            if abs(started - self.ticked_at) >= TICK:
                # Whatever had arrived when this pass started has now been read.
                waiting = [one.unanswered_since for one in self.active_channels.values()]
                self.answered_until, self.ticked_at = (
                    min(filter(None, [started, *waiting])),
                    started,
                )
                if not go_on():
                    return

    @property
    def busy(self) -> bool:
        return any(one.requests or one.writable() for one in self.active_channels.values())

    def handle_accept(self) -> None:
        """Take every waiting connection and what it has sent, where waitress takes one a pass."""
        self.between_reads.clear()
        for _ in range(min(self.adj.backlog, self.adj.connection_limit - len(self._map))):
            try:
                if not (accepted := self.accept()):
                    return
                self.set_socket_options(accepted[0])
            except OSError as error:
                log.warning("A connection could not be accepted: %s", error)
                return
            wasyncore.read(Connection(self, *accepted, self.adj, map=self._map))

    def screen(self, headers: HttpRequest, then: Callable[[BodyLimit], None]) -> None:
        """Look up a body's limit, which needs the database, and call `then` in the loop."""

        def look_up() -> None:
            try:
                close_old_connections()
                limit = body_limit(headers)
            except Exception:
                log.exception("A request's headers could not be checked.")
                limit = BodyLimit(0, Unavailable(OUTAGE))
            self.trigger.pull_trigger(lambda: then(limit))
            close_old_connections()

        self.screening.submit(look_up)

    def count_received(self, size: int) -> None:
        """Past the cap, or on a disk nearly full, whoever has the most unfinished is refused."""
        self.unchecked_bytes += size
        if self.unchecked_bytes < CHECK_ROOM_EVERY:
            return
        self.unchecked_bytes, everyone = 0, list(self.active_channels.values())
        disk = shutil.disk_usage(tempfile.gettempdir())
        over_cap = sum(one.spooled for one in everyone) - settings.SPOOL_BYTES
        over_disk = min(KEEP_FREE, disk.total // 10) - disk.free
        if over_cap <= 0 and over_disk <= 0:
            return
        unfinished = {one: one.spooled for one in everyone if one.request and not one.requests}
        by_sender: Counter[int | None] = Counter()
        for one, size in unfinished.items():
            by_sender[one.sender] += size
        for one in sorted(unfinished, key=lambda one: (-by_sender[one.sender], -unfinished[one])):
            size = unfinished[one]
            if (size and over_cap > 0) or (size >= self.adj.inbuf_overflow and over_disk > 0):
                over_cap, over_disk = over_cap - size, over_disk - size
                one.refuse(Unavailable(NO_ROOM))

    @contextmanager
    def spare_thread(self, request: Request) -> Iterator[None]:
        """While a request waits for a job, another thread takes its place in the pool."""
        request.arrived_at = None  # nor does a reveal wait for it
        self.pool.grow(1)
        try:
            yield
        finally:
            self.pool.grow(-1)
