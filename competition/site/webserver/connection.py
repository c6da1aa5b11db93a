"""One client's connection. All but `service` runs in the server's loop, and never waits."""

import io
import socket
import struct
import sys
import time
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from django.core.handlers.wsgi import WSGIRequest
from django.utils import timezone
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

from competition.core.arrival import current_arrival
from competition.core.errors import Refusal
from competition.core.jobs import freeing_thread
from competition.core.middleware import refuse
from competition.site.webserver.body_limits import ANYONE, BodyLimit

if TYPE_CHECKING:
    from competition.site.webserver.server import Server

READ_AHEAD = 2**18  # of a body whose limit is still being looked up
READS_IN_A_ROW = 32  # enough to empty the system's buffer
DISCARD_SECONDS = 60


def last_byte_at(connection: socket.socket) -> datetime:
    """Linux knows how long data has been waiting to be read. Elsewhere, it is now."""
    waited = 0
    if sys.platform == "linux":
        info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 56)
        [milliseconds] = struct.unpack_from("I", info, 52)  # tcpi_last_data_recv
        waited = max(0, milliseconds - 10)  # it counts in ticks, and a stamp must not be early
    return timezone.now() - timedelta(milliseconds=waited)


class Request(HTTPRequestParser):  # type: ignore[misc]
    arrived_at: datetime | None = None  # set for writes, once whole
    screened_at: datetime | None = None  # when the server began to look up `limit`
    limit: BodyLimit | None = None

    def __init__(self, adjustments: Any, connection: socket.socket) -> None:
        super().__init__(adjustments)
        self.connection = connection

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.completed and not (self.empty or self.error) and self.command != "GET":
            self.arrived_at = last_byte_at(self.connection)
        return consumed

    @property
    def size(self) -> int:
        """As declared or, in chunks, as received so far."""
        return int(max(self.content_length, self.body_bytes_received))

    @property
    def needs_limit(self) -> bool:
        return self.limit is None and not self.completed and self.size > ANYONE


class Connection(HTTPChannel):  # type: ignore[misc]
    server: "Server"
    request: Request | None  # the one that is coming in
    requests: list[Request]  # whole, and not yet answered
    discard_until: float | None = None
    sending = False
    last_sent_at = datetime.min.replace(tzinfo=UTC)

    def parser_class(self, adjustments: Any) -> Request:
        return Request(adjustments, self.socket)

    @property
    def spooled(self) -> int:
        return sum(one.body_bytes_received for one in (*self.requests, self.request) if one)

    @property
    def sender(self) -> int | None:
        """Whose body is coming in, once that is known."""
        return self.request.limit.sender if self.request and self.request.limit else None

    @property
    def unanswered_since(self) -> datetime | None:
        """When its oldest write arrived that no thread has finished with."""
        for request in self.requests.copy():
            if request.arrived_at:
                return request.arrived_at
        # The rest of a body that is being held back may have arrived too.
        return self.request.screened_at if self.request and self.request.needs_limit else None

    def readable(self) -> bool:
        request = self.request
        if request and request.screened_at and request.needs_limit:
            return bool(request.body_bytes_received < READ_AHEAD and super().readable())
        return bool(super().readable())

    def writable(self) -> bool:
        """Not while a thread sends, or the loop would spin until that thread runs again."""
        return not self.sending and bool(super().writable())

    def handle_read(self) -> None:
        self.server.between_reads.clear()
        for _ in range(READS_IN_A_ROW):
            try:
                data = self.socket.recv(self.adj.recv_bytes)
            except BlockingIOError:
                return
            except OSError:
                data = b""
            if not data or (self.discard_until and self.discard_until < time.monotonic()):
                self.handle_close()
                return
            self.last_activity = time.time()
            if not self.discard_until:
                self.received(data)
                self._check_size()
                self.server.count_received(len(data))
            if len(data) < self.adj.recv_bytes or not self.readable():
                return

    def send(self, data: bytes, do_close: bool = True) -> int:
        self.last_sent_at, self.sending = timezone.now(), True
        try:
            return int(super().send(data, do_close))
        finally:
            self.sending = False

    def _check_size(self) -> None:
        request = self.request
        if request is None or self.requests:
            return
        if request.limit and request.size > request.limit.size:
            self.refuse(request.limit.refusal)
        elif request.needs_limit and not request.screened_at:
            request.screened_at = last_byte_at(self.socket)
            self.server.screen(self._headers(), lambda limit: self._set_limit(request, limit))

    def _set_limit(self, request: Request, limit: BodyLimit) -> None:
        request.limit = limit
        if request is self.request and self.connected:
            self._check_size()
            if self.request and request.expect_continue:
                self.send_continue()

    def send_continue(self) -> None:
        if self.request and not self.request.needs_limit:
            completed = self.request.completed  # waitress forgets that of a request with no body
            super().send_continue()
            self.request.completed = completed

    def _headers(self) -> WSGIRequest:
        environment = WSGITask(self, self.request).get_environment()
        return WSGIRequest(environment | {"wsgi.input": io.BytesIO()})

    def refuse(self, refusal: Refusal) -> None:
        """Answer the request that is coming in, and keep none of it.

        Most clients read no answer until they have sent everything, so the rest is read and
        dropped. Closing now would show them a broken connection in place of the reason.
        """
        assert self.request
        if self.total_outbufs_len:  # it isn't reading an earlier answer, and a write could wait
            self.handle_close()
            return
        answer = refuse(self._headers(), refusal.status, str(refusal))
        answer["Content-Length"], answer["Connection"] = len(answer.content), "close"
        self.request.close()
        self.request, self.discard_until = None, time.monotonic() + DISCARD_SECONDS
        status = f"HTTP/1.1 {answer.status_code} {answer.reason_phrase}\r\n"
        self.write_soon(status.encode() + answer.serialize())

    def service(self) -> None:
        """In a thread of the pool."""
        self.server.between_reads.wait()
        # A write behind an unread answer is still its client's to release or drop, even after a
        # reveal. So it has arrived only once that answer has gone.
        arrived_at = self.requests[0].arrived_at
        current_arrival.set(arrived_at and max(arrived_at, self.last_sent_at))
        freeing_thread.set(lambda: self.server.spare_thread(self.requests[0]))
        super().service()
