"""Timing, and an HTTP client light enough not to flatter the ratios."""

import http.client
import json
import statistics
import time

from urllib3 import encode_multipart_formdata


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(*works, rounds):
    """Each work's median time. They take turns, so that a busy moment slows them all."""
    for work in works:
        work()
    times = [[timed(work) for work in works] for _ in range(rounds)]
    return [statistics.median(own) for own in zip(*times, strict=True)]


def duration(seconds):
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def report(work, seconds, baseline, baseline_name, *, faster=False):
    ratio = f"{baseline / seconds:.1f}× faster than" if faster else f"{seconds / baseline:.1f}×"
    print(
        f"  {work:<58} {duration(seconds):>9}  {ratio} {baseline_name} ({duration(baseline)})",
        flush=True,
    )


def multipart(**files):
    body, kind = encode_multipart_formdata({name: (name, data) for name, data in files.items()})
    return body, {"Content-Type": kind}


class Connection:
    def __init__(self, port, headers=None):
        self.http = http.client.HTTPConnection("127.0.0.1", port, timeout=1200)
        self.headers, self.last_used = headers or {}, time.monotonic()

    def call(self, path, body=None, headers=None):
        """POSTs if there is a body. Any error status stops the benchmark."""
        method = "GET" if body is None else "POST"
        # A program sends its token, and a browser its cookie.
        unused = "Cookie" if path.startswith("/api/") else "Authorization"
        own = {name: value for name, value in self.headers.items() if name != unused}
        if time.monotonic() - self.last_used > 10:  # the server closes idle connections
            self.http.close()
        self.last_used = time.monotonic()
        self.http.request(method, path, body, own | (headers or {}))
        self.response = self.http.getresponse()
        content = self.response.read()
        assert self.response.status < 300 or self.response.status == 304, (
            path,
            self.response.status,
            content[:300],
        )
        return content

    def can_read(self, path):
        try:
            self.call(path)
        except AssertionError:
            return False
        return True

    def api(self, path, body=None, headers=None):
        return json.loads(self.call(f"/api/v1{path}", body, headers))

    def until(self, path, done, pause=0.002):
        while not done(answer := self.api(path)):
            time.sleep(pause)
        return answer

    def submit(self, slug, form, pause=0.002):
        """Upload, and wait for the score."""
        pk = self.api(f"/competitions/{slug}/submissions", *form)["id"]
        settled = self.until(f"/submissions/{pk}", lambda found: found["status"] != "queued", pause)
        assert settled["status"] == "scored", settled
        return settled

    def current_board(self, slug, board="public", pause=0.005):
        path = f"/competitions/{slug}/leaderboard?board={board}&limit=1"
        return self.until(path, lambda found: not found["pending"], pause)
