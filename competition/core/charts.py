"""Charts are Vega-Lite specs, drawn in the browser, each with its numbers in a table."""

import gzip
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import cache
from html import escape
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.conf import settings
from django.utils.safestring import SafeString

from competition.core.off_scale import Point, Vega, with_off_scale_marks
from competition.core.templatetags.holdout import number

# Stand-ins that charts.js swaps for the light or dark theme's colours.
ACCENT, WARNING, MUTED, INK = "#0b63ce", "#c2510a", "#737b88", "#171c26"
SURFACE = "#fefefe"

BUILD_VEGA = "import sys, vl_convert as v; sys.stdout.buffer.write(v.javascript_bundle().encode())"
_building_vega = threading.Lock()


@dataclass(frozen=True)
class Chart:
    name: str  # unique on its page; also names the downloads
    label: str  # what it shows, for those who can't see it
    spec: Vega  # without data, which comes from `rows`
    columns: dict[str, str]  # the fields to show in the table, with their headings
    rows: list[Point]

    @property
    def with_data(self) -> Vega:
        spec = with_off_scale_marks(self.spec, self.rows)
        return {"description": self.label, "data": {"values": self.rows}, **spec}

    @property
    def table_rows(self) -> SafeString:
        """Written here, since a template's loop is slow over a large class."""
        cells = ((escape(str(number(row.get(f)))) for f in self.columns) for row in self.rows)
        return SafeString("".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in cells))


@cache
def vega_bundle() -> bytes:
    """Vega for the browser, gzipped. A child builds it once: its engine never frees its memory."""
    kept = settings.DATA_DIR / f"vega-{version('vl-convert-python')}.js.gz"
    with _building_vega:  # a whole class may ask for its first chart at once
        if not kept.exists():
            built = subprocess.run(
                [sys.executable, "-c", BUILD_VEGA], capture_output=True, check=True
            )
            with NamedTemporaryFile(dir=settings.DATA_DIR, delete=False) as draft:
                draft.write(gzip.compress(built.stdout))
            Path(draft.name).replace(kept)
    return bytes(kept.read_bytes())
