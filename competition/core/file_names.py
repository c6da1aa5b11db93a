"""Users' names for files and folders, made safe for headers, addresses, zips and every system."""

import re
import unicodedata
from pathlib import PurePosixPath

MAX_BYTES = 120
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")  # no file's name on Windows


def safe_name(name: str, otherwise: str = "file") -> str:
    """Letters of any script, digits, dots and dashes. Each run of anything else is one "_"."""
    kept = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" or letter in ".-" else "_"
        for letter in unicodedata.normalize("NFKC", name)
    )
    tidy = re.sub(r"_*\.[._]*", ".", re.sub("_+", "_", kept)).strip("._-") or otherwise
    ending = "".join(PurePosixPath(tidy).suffixes[-2:])
    ending = ending if len(ending.encode()) <= 20 else PurePosixPath(tidy).suffix[:10]
    stem = tidy.removesuffix(ending).encode()[: MAX_BYTES - len(ending.encode())]
    short = stem.decode(errors="ignore").rstrip(".") + ending
    return f"file_{short}" if _DEVICE.match(short) else short
