"""The whole debrief as one file, which asks nothing of any server."""

import gzip
from base64 import b64encode
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from competition.core.charts import vega_bundle
from competition.debrief.queries import Debrief
from competition.debrief.slides.deck import all_slides


def offline_page(debrief: Debrief) -> bytes:
    vega = _address("text/javascript", gzip.decompress(vega_bundle()))
    charts = _static("core/charts.js").replace(b'import "/vega.js";', b"") + b"drawAll();"
    own = (_address("text/javascript", code) for code in (charts, _static("debrief/debrief.js")))
    styles = _static("core/holdout.css") + _static("debrief/debrief.css")
    slides = all_slides(debrief)
    context = {
        "competition": debrief.competition,
        "slides": slides,
        "has_notes": any(slide.notes for slide in slides),
        "offline": True,
        "styles": _address("text/css", styles),
        "scripts": [vega, *own],
    }
    return render_to_string("debrief/offline.html", context).encode()


def _static(name: str) -> bytes:
    return Path(str(finders.find(name))).read_bytes()


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};charset=utf-8;base64,{b64encode(content).decode()}"
