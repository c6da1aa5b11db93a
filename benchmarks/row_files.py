"""Time and memory for a competition with 50,000 files of 2 GB in all, on a real server.

Run `python -m benchmarks.row_files`. It needs curl, and 10 GB of free disk.
"""

import json
import os
import subprocess
import tempfile
import time
import zipfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil
import tomli_w

from tests.support.server import Server
from tests.support.tables import definition

FILES, BYTES_EACH = 50_000, 40_000


def write_inputs(folder):
    names = [f"{('cat', 'dog')[n % 2]}/{n}.jpg" for n in range(FILES)]
    with zipfile.ZipFile(folder / "files", "w") as archive:
        for name in names:
            archive.writestr(name, os.urandom(BYTES_EACH))
    (folder / "data").write_text("\n".join(["image,pet", *(f"{n},{n[:3]}" for n in names)]))
    data = {"outcome": "pet", "files": "image"}
    fields = definition(data=data, score={"metric": "accuracy"}, split={"hidden": 0.3})
    del fields["references"]
    (folder / "spec").write_text(tomli_w.dumps(fields))


def measured(server, organizer, path, *options):
    """curl's output, after printing the time, and the peak memory and CPU time of each process."""
    token = f"Authorization: Bearer {organizer.token}"
    command = ["curl", "-sS", "--noproxy", "*", "-H", token, *options, f"{server.url}/api/v1{path}"]
    web, started = psutil.Process(server.process.pid), time.monotonic()
    first, last, peaks = {}, {}, defaultdict(int)
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(subprocess.check_output, command)
        while wait([answer], 0.02).not_done:
            for process in (web, *web.children(recursive=True)):
                with suppress(psutil.Error):
                    is_job = "child_process" in " ".join(process.cmdline())
                    if role := "job" if is_job else "web" * (process is web):
                        peaks[role] = max(peaks[role], process.memory_info().rss)
                        last[role] = sum(process.cpu_times()[:2])
                        first.setdefault(role, 0 if is_job else last[role])
    print(f"{path}: {time.monotonic() - started:.1f} s")
    for role, peak in peaks.items():
        print(f"  {role}: {peak / 1e6:.0f} MB, {last[role] - first[role]:.1f} CPU-seconds")
    return answer.result()


def main():
    with tempfile.TemporaryDirectory() as name, Server(name) as server:
        (folder := Path(name) / "inputs").mkdir()
        write_inputs(folder)
        [organizer] = server.add("Organizer", organizer=True)
        organizer.create_course()
        parts = [f"-F{part}=@{folder / part}" for part in ("spec", "data", "files")]
        answer = json.loads(measured(server, organizer, "/competitions", *parts))
        assert answer.get("state") == "open", answer
        saved = folder / "files"
        measured(server, organizer, "/competitions/line/files/train_files.zip", "-o", saved)
        with zipfile.ZipFile(saved) as archive:
            assert sorted(organizer.download("train.csv").image) == archive.namelist()


if __name__ == "__main__":
    main()
