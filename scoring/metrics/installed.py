"""Metrics that installed packages add, through the entry-point group `holdout.metrics`."""

import logging
import re
from collections.abc import Collection
from dataclasses import replace
from functools import wraps
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import numpy as np

from scoring.arrays import LARGEST, Floats
from scoring.metrics.formula import within_bounds
from scoring.metrics.metric import Metric

GROUP = "holdout.metrics"

log = logging.getLogger(__name__)


def installed_metrics(taken: Collection[str]) -> dict[str, Metric]:
    """By name. A faulty one is logged and left out, so that other competitions go on."""
    found: dict[str, Metric] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.value):
        try:
            metric = _loaded(entry, {*taken, *found})
        except Exception as error:
            log.error("The metric “%s” (%s) was left out: %r", entry.name, entry.value, error)
        else:
            found[metric.name] = metric
    return found


def _loaded(entry: EntryPoint, taken: Collection[str]) -> Metric:
    metric = entry.load()
    if not isinstance(metric, Metric):
        raise TypeError("it must be a scoring.metrics.Metric")
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", metric.name):
        raise ValueError("its name must be up to 40 lowercase letters, digits and _")
    if metric.name in taken:
        raise ValueError(f"the name {metric.name} is taken")
    worst = metric.sign * LARGEST

    # A NaN on a private row would fail the submission, and so tell its sender of that row.
    @wraps(metric.function)
    def function(*arrays: Any, **parameters: Any) -> Floats:
        with np.errstate(all="ignore"):
            values = metric.function(*arrays, **parameters)
        return within_bounds(np.asarray(values, np.float64), worst)

    return replace(metric, function=function, undefined=worst)
