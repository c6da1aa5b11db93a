"""Opening a file in a child process, where a small file that expands without bound does no harm."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Thread
from typing import TypeVar, cast

import psutil

from scoring.errors import BadInput
from scoring.files.limits import Limits

Result = TypeVar("Result")

LIBRARY_BYTES = 3 * 10**8  # what a child takes before it has read anything


def open_in_child(function: Callable[[bytes], Result], data: bytes, limits: Limits) -> Result:
    """`function(data)`, or its BadInput. Too much memory or time is BadInput too.

    Any other failure raises ChildProcessError.
    """
    memory, seconds = LIBRARY_BYTES + 2 * limits.unpacked_bytes, 10 + limits.unpacked_bytes / 2e6
    # -P: a scoring.py of the organizer's, in the working folder, must not stand in for ours.
    command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
    pipe = subprocess.PIPE
    child = psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    with child, ThreadPoolExecutor(1) as pool:
        output, stopped = pool.submit(child.communicate, pickle.dumps((function, data))), False
        while wait([output], 0.01).not_done:  # only Linux enforces a limit on memory itself
            with suppress(psutil.NoSuchProcess):
                for one in (child, *(child.children() if psutil.WINDOWS else ())):  # a launcher
                    if one.memory_info().rss > memory or sum(one.cpu_times()[:2]) > seconds:
                        stopped = True
                        one.kill()
    if child.returncode == 1 and not stopped:
        raise ChildProcessError(function)
    # Any other failure is memory that couldn't be had.
    limits.check_unpacked(memory if child.returncode else len(output.result()[0]))
    if isinstance(result := pickle.loads(output.result()[0]), BadInput):
        raise result
    return cast(Result, result)


def _end_with(parent: psutil.Process) -> None:
    """Only the parent enforces the limits, so the child must not outlive it."""
    parent.wait()
    os._exit(1)


if __name__ == "__main__":
    Thread(target=_end_with, args=[psutil.Process(int(sys.argv[1]))], daemon=True).start()
    function, data = pickle.load(sys.stdin.buffer)
    try:
        result = function(data)
    except BadInput as refusal:
        result = refusal
    except Exception as error:  # calamine has a limit of its own
        sys.exit(2 if isinstance(error, MemoryError) or "limit exceeded" in str(error) else 1)
    pickle.dump(result, sys.stdout.buffer, protocol=5)
