"""Small copies of rows' pictures. They are drawn afresh, so a page gets nothing but pixels."""

import io
import zipfile
from base64 import b64encode
from collections.abc import Sequence
from typing import IO

from PIL import Image, ImageOps

FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF")
SIDE = 240
MAX_BYTES, MAX_PIXELS = 5 * 10**7, 3 * 10**7


def thumbnails(file: IO[bytes], names: Sequence[str]) -> list[str]:
    """A data: address for each of these files in a students' zip, or "" if it is no picture."""
    with zipfile.ZipFile(file) as archive:
        small = (archive.getinfo(name).file_size <= MAX_BYTES and name for name in names)
        return [_thumbnail(archive.read(name)) if name else "" for name in small]


def _thumbnail(content: bytes) -> str:
    try:
        opened = Image.open(io.BytesIO(content), formats=FORMATS)
        opened.draft(None, (SIDE, SIDE))  # a photograph is then decoded at a fraction of its size
        if opened.width * opened.height > MAX_PIXELS:
            return ""
        picture = ImageOps.exif_transpose(opened)
        if picture.mode.startswith(("I", "F")):  # scans with more than 256 shades
            picture = picture.convert("F")
            scale = 255 / (picture.getextrema()[1] or 1)  # type: ignore[operator]
            picture = picture.point(lambda shade: shade * scale)
        picture = picture.convert("RGBA")
    except Exception:  # each decoder has its own
        return ""
    tiny = max(picture.size) < SIDE / 2  # whose pixels are what there is to see
    method = Image.Resampling.NEAREST if tiny else Image.Resampling.LANCZOS
    size = [max(1, round(side * SIDE / max(picture.size))) for side in picture.size]
    picture = picture.resize((size[0], size[1]), method)
    page, saved = Image.new("RGB", picture.size, "white"), io.BytesIO()
    page.paste(picture, mask=picture)
    page.save(saved, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{b64encode(saved.getvalue()).decode()}"
