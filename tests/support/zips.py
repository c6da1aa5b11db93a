"""Zips of files, one for each row."""

import io
import zipfile

import numpy as np
from PIL import Image


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """The keys are names or ZipInfos."""
    with zipfile.ZipFile(sink := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(
                zipfile.ZipInfo(name) if isinstance(name, str) else name, content, method
            )
    return sink.getvalue()


def photographs(count, seed=0):
    """By path: reddish pizzas and greenish salads, in files of one size."""
    rng, files = np.random.default_rng(seed), {}
    for number in range(count):
        dish, channel = ("pizza", 0) if number < count / 2 else ("salad", 1)
        pixels = rng.integers(0, 120, (12, 16, 3), np.uint8)
        pixels[..., channel] += 120
        Image.fromarray(pixels).save(saved := io.BytesIO(), "PNG", compress_level=0)
        files[f"{dish}/IMG_{number}.png"] = saved.getvalue()
    return files
