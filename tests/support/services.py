"""PostgreSQL, Redis and other programs, each started on loopback with a folder of its own.

`python -m tests.support.services COMMAND...` runs a command against a throwaway PostgreSQL.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.server import eventually, free_port

ROOT = Path(__file__).parents[2]
PLACES = [
    os.environ["PATH"],
    ROOT / ".services/bin",
    "/usr/sbin",
    *Path("/usr/lib/postgresql").glob("*/bin"),
]
PATH = os.pathsep.join(map(str, PLACES))


def program(name):
    found = shutil.which(name, path=PATH)
    assert found, f"{name} is missing. scripts/install-services installs it."
    return found


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Service:
    stop_signal, user, env = signal.SIGTERM, None, None

    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="holdout-service-"))
        self.log = self.folder / "log"

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command(),
                cwd=self.folder,
                env=self.env,
                user=self.user,
                stdout=log,
                stderr=log,
            )
        eventually(lambda: self.process.poll() is not None or self.ready())
        assert self.process.poll() is None, self.log.read_text()

    def ready(self):
        return listens(self.port)

    def stop(self, how=None):
        self.process.send_signal(how or self.stop_signal)
        self.process.wait(60)


class Postgres(Service):
    stop_signal = signal.SIGINT  # a fast shutdown; SIGQUIT is a crash
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, password="secret"):
        super().__init__()
        self.url = f"postgres://holdout:{password}@127.0.0.1:{self.port}/holdout"
        (self.folder / "password").write_text(password)
        if self.user:
            shutil.chown(self.folder, self.user)
        options = {"cwd": self.folder, "user": self.user, "check": True, "capture_output": True}
        made = [
            "-D",
            "data",
            "-U",
            "holdout",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
        ]
        subprocess.run([program("initdb"), *made, "--locale=C.UTF-8", "--no-sync"], **options)
        single = [program("postgres"), "--single", "-D", "data", "postgres"]
        subprocess.run(single, input=b"CREATE DATABASE holdout", **options)

    def command(self):
        return [
            program("postgres"),
            "-D",
            "data",
            "-p",
            str(self.port),
            "-h",
            "127.0.0.1",
            "-k",
            ".",
        ]

    def ready(self):
        return not subprocess.call(
            [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        )


class Redis(Service):
    def __init__(self):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
        ]


class Nginx(Service):
    """With deploy/nginx.conf, and a certificate for 127.0.0.1."""

    def command(self):
        self.folder.chmod(0o755)
        request = "req -x509 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test"
        made = [
            program("openssl"),
            *request.split(),
            "-newkey",
            "rsa:2048",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
        ]
        subprocess.run(made, cwd=self.folder, check=True, capture_output=True)
        site = (
            (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl/holdout", str(self.folder))
        )
        site = site.replace("/var/log/nginx", str(self.folder))
        site = site.replace("listen 443", f"listen 127.0.0.1:{self.port}").replace(
            ":8000", f":{self.upstream}"
        )
        paths = "".join(
            f"{kind}_temp_path {kind};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        main = "daemon off; pid pid; worker_rlimit_nofile 4096; events { worker_connections 4096; }"
        (self.folder / "nginx.conf").write_text(f"{main} http {{ {paths}\n{site} }}")
        return [program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]


class Worker(Service):
    """`holdout worker`, with a server's settings and any others."""

    def __init__(self, server, command=None, **settings):
        super().__init__()
        self.line = command or [*server.program, "worker"]
        self.env = server.env | {f"HOLDOUT_{name}": str(value) for name, value in settings.items()}
        self.starts = 0

    def command(self):
        self.starts = self.log.read_text().count("is running")
        return self.line

    def ready(self):
        return self.log.read_text().count("is running") > self.starts


if __name__ == "__main__":
    with Postgres() as postgres:
        sys.exit(
            subprocess.call(sys.argv[1:], env=os.environ | {"HOLDOUT_DATABASE_URL": postgres.url})
        )
