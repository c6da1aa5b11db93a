"""How large a file may be, and the refusals past that."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass

import psutil

from scoring.errors import too_large

LIBRARY_BYTES = 3 * 10**8  # what a child takes before it has read anything


@dataclass(frozen=True)
class Limits:
    upload_bytes: int
    unpacked_bytes: int
    rows: int
    columns: int

    @property
    def upload_text(self) -> str:
        """As a sentence gives it, such as "1 GB"."""
        return _size(self.upload_bytes)

    def check_upload(self, size: int) -> None:
        """Raise BadInput if a file of `size` bytes is too large."""
        if size > self.upload_bytes:
            raise too_large(f"The file is larger than the limit of {self.upload_text}.")

    def check_unpacked(self, size: int) -> None:
        """Raise BadInput if `size` bytes are too many once unpacked."""
        if size > self.unpacked_bytes:
            limit = _size(self.unpacked_bytes)
            raise too_large(f"Unpacked, the file is larger than the limit of {limit}.")

    def check_shape(self, rows: int, columns: int) -> None:
        """Raise BadInput for too many rows, columns or cells."""
        most = {"rows": self.rows, "columns": self.columns, "cells": self.unpacked_bytes // 2}
        for count, (what, limit) in zip((rows, columns, rows * columns), most.items(), strict=True):
            if count > limit:
                raise too_large(f"The file has more {what} than the limit of {limit:,}.")

    def run(self, script: str, argument: str, data: bytes) -> bytes:
        """What a script writes for `data`. Raises BadInput if it takes too much memory or time."""
        memory, seconds = LIBRARY_BYTES + 2 * self.unpacked_bytes, 10 + self.unpacked_bytes / 2e6
        command, pipe = [sys.executable, "-P", script, argument], subprocess.PIPE
        child = psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        with child, ThreadPoolExecutor(1) as pool:
            output, stopped = pool.submit(child.communicate, data), False
            while wait([output], 0.01).not_done:  # only Linux enforces a limit on memory itself
                with suppress(psutil.NoSuchProcess):
                    for one in (child, *(child.children() if psutil.WINDOWS else ())):  # a launcher
                        if one.memory_info().rss > memory or sum(one.cpu_times()[:2]) > seconds:
                            stopped = True
                            one.kill()
        # 1 is a library's exception, and any other failure is memory that couldn't be had.
        written: bytes = output.result()[0]
        self.check_unpacked(memory if stopped or child.returncode not in (0, 1) else len(written))
        return written


TABLE_LIMITS = Limits(upload_bytes=10**9, unpacked_bytes=10**9, rows=5_000_000, columns=10_000)


def _size(size: int) -> str:
    return f"{size / 1e9:.3g} GB" if size >= 10**9 else f"{size / 1e6:.3g} MB"
