"""What other operating systems, disks and stores do differently."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.server import Server

WITHOUT_HARD_LINKS = """
import os
def refuse(*_, **__):
    raise PermissionError("This file system has no hard links.")
os.link = refuse
from competition.site.settings import SECRET_KEY
print(SECRET_KEY)
"""


def test_processes_that_start_together_agree_on_a_secret_without_hard_links(tmp_path):
    start = Server(tmp_path, program=[sys.executable, "-c", WITHOUT_HARD_LINKS]).run
    with ThreadPoolExecutor(4) as pool:
        printed = set(pool.map(lambda _: start().stdout.strip(), range(4)))
    assert printed == {(tmp_path / "data/secret").read_text()}
    assert len(printed.pop()) > 50


def test_adduser_prints_any_name_where_the_output_has_a_windows_code_page(tmp_path):
    server = Server(tmp_path)
    server.env["PYTHONIOENCODING"] = "cp1252"
    assert [person.name for person in server.add("Łukasz", "李雷")] == ["Łukasz", "李雷"]


@pytest.mark.integration
def test_a_file_goes_to_an_s3_store_without_amazons_checksums(tmp_path):
    received = []

    class Store(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            received.append(
                (str(self.headers), self.rfile.read(int(self.headers["Content-Length"])))
            )
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Store) as store:
        threading.Thread(target=store.serve_forever, daemon=True).start()
        keys = {"S3_BUCKET": "holdout", "S3_ACCESS_KEY": "key", "S3_SECRET_KEY": "secret"}
        server = Server(tmp_path, S3_ENDPOINT=f"http://127.0.0.1:{store.server_port}", **keys)
        save = (
            "import io; from django.core.files.storage import default_storage;"
            "default_storage.save('a', io.BytesIO(b'content'))"
        )
        done = server.run("shell", "-c", save)
        store.shutdown()
    assert done.returncode == 0, done.stderr
    [(headers, body)] = received
    assert body == b"content"
    assert "checksum" not in headers.lower()
