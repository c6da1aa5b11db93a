"""What a chart does with values beyond its axes. Every chart passes through here.

A dot there becomes an arrow at the axis's end, a bar is cut and ends in an arrow, and a line
leaves the plot. A note above the plot gives the dots' values.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from competition.core.axis import Axis
from scoring.wording import format_number

Vega = dict[str, Any]  # a piece of Vega-Lite
Point = dict[str, Any]  # a row of a chart's data, with the fields that its encodings name
ANGLES = {("x", 1): 90, ("x", -1): 270, ("y", 1): 0, ("y", -1): 180}
FAR = 1000  # lengths of the axis; browsers drop a path that goes vastly further
VALUES_NAMED = 4
ARROW_SIZES = {"circle": 130, "rule": 50}  # square pixels
INHERITED = ("color", "xOffset", "yOffset")


def with_off_scale_marks(spec: Vega, rows: Sequence[Point]) -> Vega:
    """`rows` are the data of the layers that have none of their own."""
    layers: list[Vega] = []
    values: list[float] = []
    for layer in spec.get("layer", ()):
        points = layer["data"]["values"] if "data" in layer else rows
        fields = [part["field"] for part in layer["encoding"].values() if "field" in part]
        drawn = [p for p in points if all(p.get(name) is not None for name in fields)]
        layers += _fitted(layer, drawn, values)
    if any(layer["mark"].get("shape") == "triangle" for layer in layers):
        spec = {**spec, "title": _note(sorted(set(values)))}
    return {**spec, "layer": layers} if layers else spec


def _fitted(layer: Vega, points: list[Point], values: list[float]) -> Iterator[Vega]:
    """The layer and its arrows. The values of dots that became arrows are added to `values`."""
    kind, encoding = layer["mark"]["type"], layer["encoding"]
    arrows: list[Vega] = []
    changed = False
    for channel, axis in _axes(encoding):
        names = [encoding.get(end, {}).get("field") for end in (channel, f"{channel}2")]
        ends = [name for name in names if name]
        off = [p for p in points if any(axis.beyond(p[name]) for name in ends)]
        if not off:
            continue
        changed = True
        if kind == "line":
            reach = FAR * (axis.high - axis.low)
            points = [_within(Axis(axis.low - reach, axis.high + reach), p, ends) for p in points]
            layer = {**layer, "mark": {**layer["mark"], "clip": True}}
            continue
        if kind != "text":
            arrows += _arrows(layer, channel, axis, off, ends)
            points = [p for p in points if abs(sum(axis.beyond(p[e]) for e in ends)) < len(ends)]
        if kind == "circle":
            values += [point[ends[0]] for point in off]
        points = [_within(axis, point, ends) for point in points]
    yield {**layer, "data": {"values": points}} if changed else layer
    yield from arrows


def _axes(encoding: Vega) -> Iterator[tuple[str, Axis]]:
    for channel in "xy":
        part = encoding.get(channel, {})
        if "field" in part and part.get("type") == "quantitative":
            yield channel, Axis(*sorted(part["scale"]["domain"]))


def _within(axis: Axis, point: Point, names: list[str]) -> Point:
    return {**point, **{name: axis.nearest(point[name]) for name in names}}


def _arrows(
    layer: Vega, channel: str, axis: Axis, points: list[Point], ends: list[str]
) -> Iterator[Vega]:
    mark = layer["mark"]
    encoding = {name: part for name, part in layer["encoding"].items() if name not in ("x2", "y2")}
    size = ARROW_SIZES.get(mark["type"], 260)
    look = {name: mark[name] for name in INHERITED if name in mark}
    for side, edge in ((-1, axis.low), (1, axis.high)):
        own = [{**p, ends[0]: edge} for p in points if any(axis.beyond(p[e]) == side for e in ends)]
        if own:
            shape = {"shape": "triangle", "angle": ANGLES[channel, side], "size": size}
            arrow = {"type": "point", "filled": True, "opacity": 0.85, **shape, **look}
            yield {**layer, "mark": arrow, "encoding": encoding, "data": {"values": own}}


def _note(values: list[float]) -> str:
    named = "; ".join(map(format_number, values))
    if len(values) > VALUES_NAMED:
        named = f"{format_number(values[0])} to {format_number(values[-1])}"
    return f"Arrows are off the scale{f': {named}' if named else ''}"
