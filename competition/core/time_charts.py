"""The pieces of a chart with time along its foot."""

from itertools import pairwise

from competition.core import drawing as d
from competition.core.axis import Axis
from competition.core.charts import INK
from scoring.preview.series import Series

HALF_YEAR = 183 * 86_400_000  # milliseconds


def time_axis(series: Series, title: str) -> d.Vega:
    """For rows with a window's `at`."""
    times = [window.at for window in series.windows]
    if not series.dated:
        span = Axis.spanning(times)
        return d.quantity(
            "at", title, span, {"values": span.ticks, "format": ".9~g", "grid": False}
        )
    axis = {"grid": False, "tickCount": 6, "labelOverlap": "greedy"}
    if HALF_YEAR < max(times) - min(times) < 12 * HALF_YEAR:
        axis["format"] = "%b %Y"  # else only January says its year, and a phone may drop that label
    scale = {"type": "utc"}
    return {"field": "at", "type": "temporal", "title": title, "scale": scale, "axis": axis}


def cuts(series: Series, x: d.Vega) -> d.Vega:
    """Dashed lines where the training rows end, and where a last, private period starts."""
    changes = [(a.at + b.at) / 2 for a, b in pairwise(series.windows) if a.part != b.part]
    at = [{"at": at} for at in (changes if len(changes) <= 2 else changes[:1])]
    return d.layer("rule", {"x": x}, at, color=INK, strokeDash=[5, 4])
