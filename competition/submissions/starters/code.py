"""Filling in the starters' templates for one competition."""

import json
import re
import shlex
import textwrap
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from competition.definition.folds import refit_splits
from competition.definition.models import Solution
from competition.submissions.starters.columns import typed_classes
from competition.submissions.starters.languages import PYTHON, Language, R, Text, for_markdown
from scoring.targets import Target

ATTEMPTS_TO_SPARE = 5
MOST_ROWS_FOR_NEIGHBORS = 2000  # past it, the loop over k would keep a student waiting


def notebook(solution: Solution, site: str) -> str:
    """Its template is a script in which `# %% code` and `# %% markdown` start the cells."""
    script = _filled("notebook", solution, site, PYTHON)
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
    return _filled("document", solution, site, R)


def snippets(solution: Solution, site: str) -> dict[str, str]:
    api = shlex.quote(f"{site}/api/v1/competitions/{solution.competition.slug}")
    return {
        "Python": _filled("python", solution, site, PYTHON),
        "R": _filled("r", solution, site, R),
        "curl": _rendered("curl", {"competition": SafeString(api)}),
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


def _filled(name: str, solution: Solution, site: str, language: Language) -> str:
    competition, spec, target = solution.competition, solution.spec, solution.target
    model, helper = target.wording.linear.lower(), f"{site}{settings.STATIC_URL}submissions"
    literals: dict[str, Text] = {
        "address": f"{site}/c/{competition.slug}/",
        "python_helper": f"{helper}/holdout_helper.py",
        "r_helper": f"{helper}/holdout_helper.R",
        "outcome": spec.data.outcome,
        "inputs": _inputs(solution),
        "sample": "sample_submission.csv",
        "baseline": "baseline",
        "model_name": model,
    }
    context = {
        **{key: language.literal(value) for key, value in literals.items()},
        **{key: SafeString(mark) for key, mark in language.marks.items()},
        **_models(target, language),
        "title": SafeString(for_markdown(competition.title)),
        "page": f"{site}/c/{competition.slug}/starters/",
        "model": model,
        "has_inputs": bool(spec.data.given),
        "files": spec.data.files and language.literal(spec.data.files),
        "neighbors": _neighbors(solution),
        "extra_tests": [language.literal(test.name) for test in spec.extra_tests],
        "submits_baseline": submits_baseline(solution),
        "refits": refit_splits(competition) > 0,
        "blind": competition.rules.feedback == "blind",
        "per_team": competition.per_team,
        "forecast": spec.split.kind == "time",
    }
    pieces = {key: _rendered(f"{key}_{language.name}", context) for key in ("connect", "method")}
    return _rendered(name, context | pieces) + "\n"


def _rendered(name: str, context: dict[str, object]) -> SafeString:
    return SafeString(render_to_string(f"submissions/starters/{name}.txt", context).strip())


def _inputs(solution: Solution) -> list[str]:
    """Those of the reference model that bears the starter's name, so that the two agree."""
    spec, name = solution.spec, solution.target.wording.linear
    namesakes = (reference for reference in spec.references or () if reference.name == name)
    return next((one.inputs for one in namesakes if one.inputs), spec.data.given)


def _neighbors(solution: Solution) -> list[int]:
    """The values of k to try, where the reference models compare several on a small table."""
    rows = solution.facts.sizes.training.rows
    values = {one.k for one in solution.spec.references or () if one.k and one.k <= rows / 2}
    suits = solution.target.has_bias_and_variance and rows <= MOST_ROWS_FOR_NEIGHBORS
    return sorted(values) if suits and len(values) > 1 else []


def _models(target: Target, language: Language) -> dict[str, object]:
    """The lines that fit each outcome, with their imports apart. Like outcomes share theirs."""
    imports, models, numbers = set(), list[str](), []
    for part in target.parts:
        lines = _model_of(part, language).split("\n")
        imports |= {line for line in lines if line.startswith(("import ", "from "))}
        body = "\n".join(line for line in lines if line not in imports)
        if body not in models:
            models.append(body)
        numbers.append((language.literal(part.outcome), models.index(body) + 1))
    return {
        "imports": SafeString("\n".join(sorted(imports, key=lambda line: (line[0] == "f", line)))),
        "models": [SafeString(textwrap.indent(body, language.indent)) for body in models],
        "model_numbers": numbers,
        "several": len(numbers) > 1,
    }


def _model_of(part: Target, language: Language) -> str:
    metric, classes = part.metric, typed_classes(part)
    order = metric.class_order or range(len(classes))
    context = {
        "target": part,
        "fitting": metric.fitting,
        "tuned_for": metric.class_order and language.literal(metric.name),
        "classes": language.literal([classes[code] for code in order]),
    }
    return _rendered(f"{metric.predicts}/{language.name}", context)
