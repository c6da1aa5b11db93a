"""The local environment that scripts/run and scripts/test share. It needs only Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / ".venv"
PYTHON = str(FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(extras=""):
    """Install Holdout's pinned dependencies, unless that was done since they last changed."""
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit(f"Holdout needs Python 3.11 to 3.14, and this is {sys.version.split()[0]}.")
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    done = FOLDER / f"installed-{hashlib.sha256(wanted + extras.encode()).hexdigest()[:12]}"
    if done.exists():
        return
    print("Installing into .venv. This happens once, and takes a minute or two.", flush=True)
    if not Path(PYTHON).exists():
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    project = f".[{extras}]" if extras else "."
    if subprocess.call([*pip, "-c", "constraints.txt", "-e", project], cwd=ROOT):
        sys.exit("The installation failed, for the reason above.")
    done.touch()


def become(*arguments):
    """Hand this process over to the environment's Python, so that Ctrl-C reaches it."""
    os.chdir(ROOT)
    if os.name == "nt":  # where exec would return to the prompt and leave it running
        sys.exit(subprocess.call([PYTHON, *arguments]))
    os.execv(PYTHON, [PYTHON, *arguments])
