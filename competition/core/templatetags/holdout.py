"""Filters that every template has."""

from functools import lru_cache
from typing import Any

import nh3
import segno
from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from scoring import wording
from scoring.metrics import Metric

register = template.Library()
# Images are off: no page loads anything from another host.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")

register.filter("plural", wording.plural)
register.filter("percent", wording.format_share)
register.filter("count_of", wording.count_of)


@register.filter
@lru_cache(maxsize=512)
def markdown(text: str) -> SafeString:
    return mark_safe(nh3.clean(_markdown.render(text)))


@register.filter
def number(value: object) -> object:
    if value is None:
        return ""
    return wording.format_number(value) if isinstance(value, float) else value


@register.filter
def with_se(score: Any) -> str:
    """“56.6 ± 15.8”, from anything with `score` and `se`. A dash while there is no score."""
    fields = score if isinstance(score, dict) else vars(score) if score else {}
    if fields.get("score") is None:
        return "–"
    return wording.format_score(fields["score"], fields["se"])


@register.filter
def also(score: Any, metric: Metric) -> str:
    """One of a score's further scores. A dash where it is undefined or far off."""
    return with_se(score.also[metric.name]) if metric.name in score.also else "–"


@register.filter
def qr_code(address: str) -> SafeString:
    code = segno.make(address, micro=False)
    return mark_safe(code.svg_inline(omitsize=True, light="#fff", svgclass="qr", title=address))
