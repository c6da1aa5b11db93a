"""gunicorn starts and watches the processes, and each runs the same server as one command does."""

import os
import time

from gunicorn.workers.base import Worker

from competition.site.servers import web_server


class WaitressWorker(Worker):  # type: ignore[misc]
    def run(self) -> None:
        with web_server(self.wsgi, self.sockets[0].sock, self.cfg.threads) as server:
            server.run_while(self._wanted)
            server.accepting = False
            give_up = time.monotonic() + self.cfg.graceful_timeout - 1
            server.run_while(lambda: server.busy and time.monotonic() < give_up)

    def _wanted(self) -> bool:
        self.notify()
        return bool(self.alive and self.ppid == os.getppid())
