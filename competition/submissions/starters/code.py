"""Filling in the starters' templates for one competition."""

import json
import re
import shlex
from collections.abc import Callable
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from competition.definition.models import Solution
from competition.submissions.starters.label_scores import LABEL_SCORES
from competition.submissions.starters.quoting import Text, for_markdown, for_python, for_r
from scoring.targets import Target
from scoring.targets.several_files import columns_for

ATTEMPTS_TO_SPARE = 5


def notebook(solution: Solution, site: str) -> str:
    """Its template is a script in which `# %% code` and `# %% markdown` start the cells."""
    script = _filled(f"{solution.metric.predicts}/notebook", solution, site, for_python)
    parts = re.split(r"^# %% (\w+)\n", script, flags=re.MULTILINE)[1:]
    cells = []
    for place, (kind, source) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
        cell: dict[str, Any] = {"cell_type": kind, "id": f"cell-{place}", "metadata": {}}
        if kind == "code":
            cell |= {"execution_count": None, "outputs": []}
        cells.append({**cell, "source": source.strip()})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5},
        indent=1,
    )


def document(solution: Solution, site: str) -> str:
    return _filled(f"{solution.metric.predicts}/document", solution, site, for_r)


def snippets(solution: Solution, site: str) -> dict[str, str]:
    return {
        "Python": _filled("python", solution, site, for_python),
        "R": _filled("r", solution, site, for_r),
        "curl": _filled("curl", solution, site, lambda text: shlex.quote(str(text))),
    }


def token_lines(token: str) -> dict[str, str]:
    return {
        "Python": f'import os; os.environ["HOLDOUT_TOKEN"] = "{token}"',
        "R": f'Sys.setenv(HOLDOUT_TOKEN = "{token}")',
        "Terminal": f"export HOLDOUT_TOKEN={token}",
        "PowerShell": f'$env:HOLDOUT_TOKEN = "{token}"',
    }


def submits_baseline(solution: Solution) -> bool:
    """Only where it shows a score, and costs an attempt that won't be missed."""
    rules = solution.competition.rules
    scarce = rules.total_limit or 0 < (rules.daily_limit or 0) < ATTEMPTS_TO_SPARE
    return rules.feedback != "blind" and not scarce


def _to_give(target: Target) -> str:
    """An amount is a number that the metric refuses below 0."""
    return "amount" if target.metric.domain else target.metric.predicts


def _one_of_several(target: Target, quote: Callable[[Text], str]) -> dict[str, object]:
    literals: dict[str, Text] = {
        "name": target.outcome,
        "give": _to_give(target),
        "columns": columns_for(target),
        "asked_for": target.asked_for,
    }
    return {key: SafeString(quote(value)) for key, value in literals.items()} | {"target": target}


def _filled(name: str, solution: Solution, site: str, quote: Callable[[Text], str]) -> str:
    competition, spec, metric = solution.competition, solution.spec, solution.metric
    kinds = {column.name: column.kind for column in solution.facts.columns}

    def inputs(*wanted: str) -> list[str]:
        return [column for column in spec.data.inputs if kinds[column] in wanted]

    classes, keys = solution.facts.classes, solution.target.metric.arguments
    label_score = LABEL_SCORES.get(metric.name)
    if label_score and "places" in keys:
        classes = [classes[code] for code in keys["places"].argsort()]
    literals: dict[str, Text] = {
        "api": f"{site}/api/v1",
        "competition": f"{site}/api/v1/competitions/{competition.slug}",
        "id": spec.id_column,
        "outcome": spec.data.outcome,
        "numbers": inputs("number"),
        "dates": inputs("date"),
        "categories": inputs("category", "text"),
        "classes": classes,
        "metric": metric.label,
    }
    context = {
        **{key: SafeString(quote(value)) for key, value in literals.items()},
        "title": SafeString(for_markdown(competition.title)),
        "page": f"{site}/c/{competition.slug}/starters/",
        "model": solution.target.wording.linear.lower(),
        "target": solution.target,
        "outcomes": [_one_of_several(part, quote) for part in solution.target.parts],
        "gives": {_to_give(part) for part in solution.target.parts},
        "two_classes": len(solution.facts.classes) == 2,
        "label_score": label_score,
        "positive": label_score and keys.get("positive", 1),
        "centre": metric.centre.__name__,
        "fitting": metric.fitting,
        "has_inputs": bool(spec.data.inputs),
        "has_dates": bool(inputs("date")),
        "submits_baseline": submits_baseline(solution),
        "blind": competition.rules.feedback == "blind",
        "per_team": competition.per_team,
    }
    return render_to_string(f"submissions/starters/{name}.txt", context)
