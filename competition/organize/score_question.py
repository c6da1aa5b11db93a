"""The choice of a score, as the definition's form and the rescoring form both ask it.

A metric's parameters become fields by their declarations. organize/score.js shows what applies.
"""

import csv
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypedDict

from django import forms
from django.forms import BoundField
from pydantic import ValidationError

from scoring.metrics import METRICS, Metric, OutcomeProfile, metrics_for
from scoring.targets import TARGETS, target_for

MOST_IN_A_GRID = 20  # classes; past that, a table of them is typed


def _numbers(text: str) -> list[float]:
    return [_number(word) for word in re.findall(r"[^\s,;\[\]]+", text)]


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]


def _number(text: str) -> float:
    return float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)


# By a parameter's type in JSON Schema: how its text is read, and what to say if it can't be.
READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "string": (str, ""),
    "integer": (int, "Write a whole number."),
    "number": (_number, "Write a number, such as 0.95."),
    "array of string": (_names, 'Write names with commas between them, as in low, "high, very".'),
    "array of number": (_numbers, "Write numbers with commas between them, such as 0.1, 0.5, 0.9."),
    "any": (json.loads, "Write it as JSON."),
    "object": (json.loads, 'Write it as in {"fraud": {"ok": 5}, "ok": {"fraud": 1}}.'),
}


@dataclass(frozen=True)
class Parameter:
    """A key under `[score]`, and the metrics that take it."""

    key: str
    metrics: list[str]
    schema: Mapping[str, Any]
    required: bool

    @property
    def type(self) -> str:
        schema = self.schema.get("anyOf", [self.schema])[0]
        name = " of ".join(
            part["type"] for part in (schema, schema.get("items", {})) if "type" in part
        )
        return name if name in READERS else "any"

    @property
    def example(self) -> Any:
        return self.schema.get("examples", [None])[0]

    def field(self, value: Any) -> forms.CharField:
        # An example in words would name columns or classes that this table doesn't have.
        if value is None and self.required and self.type not in ("string", "object"):
            value = self.example
        default = written(self.schema.get("default"))
        example = self.required and self.example and f"such as {written(self.example)}"
        attributes = {
            "placeholder": default or example or "",
            "data-input": self.schema.get("input", False),
        }
        return forms.CharField(
            label=self.schema["title"],
            help_text=self.schema.get("description", ""),
            initial=written(value),
            required=False,
            widget=forms.TextInput({**attributes, "spellcheck": "false"}),
        )


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if re.search('[,"]', text) else text


def written(value: Any) -> str:
    """As it is typed in a form: a list with commas, in the manner of a CSV row."""
    if isinstance(value, list):
        return ", ".join(_quoted(str(one)) for one in value)
    if isinstance(value, dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


@cache
def _schema(metric: Metric) -> dict[str, Any]:
    return metric.takes.model_json_schema()


def _parameters() -> list[Parameter]:
    found: dict[str, Parameter] = {}
    for metric in METRICS.values():
        for key, schema in _schema(metric)["properties"].items():
            required = key in _schema(metric).get("required", ())
            found.setdefault(key, Parameter(key, [], schema, required)).metrics.append(metric.name)
    return list(found.values())


def _readable_as(kind: str) -> list[str]:
    """The other kinds that predictions of this kind can be scored as, going by an example."""
    metric = metrics_for(kind)[0]
    fields = metric.takes.model_fields.items()
    examples = {key: field.examples[0] for key, field in fields if field.examples}
    try:
        return list(target_for(metric.bind(examples), "", ("a", "b")).conversions())
    except ValidationError:
        return []


def _fits(metric: Metric, outcome: OutcomeProfile) -> bool:
    return TARGETS[metric.predicts].suits(outcome) and metric.suits(outcome)


class Advice(TypedDict):
    """On one outcome."""

    fit: list[str]  # the metrics that suit it
    cautions: dict[str, str]  # by metric
    classes: list[str]
    rarest: str


class MetricGuide(TypedDict):
    when: str
    kind: str
    beside: list[str]


class Guide(TypedDict):
    metrics: dict[str, MetricGuide]
    outcomes: dict[str, int]  # each one's place in `advice`
    advice: list[Advice]


def _advice(outcome: OutcomeProfile) -> Advice:
    return {
        "fit": [name for name, metric in METRICS.items() if _fits(metric, outcome)],
        "cautions": {name: text for name, m in METRICS.items() if (text := m.caution(outcome))},
        "classes": list(outcome.classes) if len(outcome.classes) <= MOST_IN_A_GRID else [],
        "rarest": min(outcome.classes, key=outcome.classes.__getitem__, default=""),
    }


def option_for(metric: Metric) -> tuple[str, str]:
    return metric.name, f"{metric.label}: {metric.meaning}"


def metric_of(score: Mapping[str, Any], outcome: str) -> str:
    """The metric that the keys under `[score]` give an outcome."""
    metric = score["metric"]
    return str(metric.get(outcome, "") if isinstance(metric, dict) else metric)


def further_metrics(score: Mapping[str, Any], outcomes: Sequence[str]) -> dict[str, str]:
    """For each outcome after the first, its metric, or "" if that is the first one's."""
    own = {outcome: metric_of(score, outcome) for outcome in outcomes}
    return {name: "" if own[name] == own[outcomes[0]] else own[name] for name in outcomes[1:]}


class ScoreQuestion:
    """Adds its fields to `form`, each named by `prefix` and its key under `[score]`."""

    def __init__(
        self,
        form: forms.BaseForm,
        prefix: str,
        start: Mapping[str, Any],
        outcomes: Mapping[str, OutcomeProfile | None],
        kinds: Sequence[str] = (),
        first: str = "",
    ) -> None:
        """`outcomes` are the columns that could be predicted. `kinds` limits the ranked metric.

        Where each outcome has its own metric, it asks for that of the `first`.
        """
        self.form, self.prefix, self.start, self.outcomes = form, prefix, start, outcomes
        self.parameters = _parameters()
        fields: dict[str, forms.Field] = {
            "metric": forms.ChoiceField(
                label="Score",
                initial=metric_of(start, first),
                choices=[
                    (TARGETS[kind].title, [option_for(metric) for metric in metrics_for(kind)])
                    for kind in kinds or TARGETS
                    if metrics_for(kind)
                ],
            ),
            "also": forms.MultipleChoiceField(
                label="Further scores",
                initial=start.get("also", []),
                choices=[(name, metric.label) for name, metric in METRICS.items()],
                widget=forms.CheckboxSelectMultiple,
                required=False,
            ),
            **{one.key: one.field(start.get(one.key)) for one in self.parameters},
        }
        self.names = {prefix + key for key in fields}
        form.fields.update({prefix + key: field for key, field in fields.items()})

    @property
    def metric(self) -> BoundField:
        return self.form[f"{self.prefix}metric"]

    @property
    def also(self) -> BoundField:
        return self.form[f"{self.prefix}also"]

    @property
    def parameter_fields(self) -> list[tuple[Parameter, BoundField]]:
        return [(one, self.form[self.prefix + one.key]) for one in self.parameters]

    @property
    def guide(self) -> Guide:
        """For the page's script. Outcomes that get the same advice share one copy of it."""
        places: dict[str, int] = {}
        outcomes = {
            name: places.setdefault(json.dumps(_advice(profile)), len(places))
            for name, profile in self.outcomes.items()
            if profile
        }
        metrics = {
            name: MetricGuide(when=m.when, kind=m.predicts, beside=_readable_as(m.predicts))
            for name, m in METRICS.items()
        }
        return {"metrics": metrics, "outcomes": outcomes, "advice": [*map(json.loads, places)]}

    def answer(self, by_outcome: Mapping[str, str] | None = None) -> dict[str, Any]:
        """The keys under `[score]`, once the form is cleaned. What can't be read is its error.

        Of several outcomes, `by_outcome` has each one's own metric, or "" for the one chosen here.
        """
        cleaned = self.form.cleaned_data
        metric, ticked = cleaned[self.metric.name], cleaned[self.also.name]
        # What the form doesn't offer stays, and so does the order.
        kept = [
            name for name in self.start.get("also", []) if name in ticked or name not in METRICS
        ]
        each = {outcome: own or metric for outcome, own in (by_outcome or {}).items()}
        by_name = each == self.start["metric"] or set(each.values()) - {metric}
        keys = {
            "metric": each if by_name else metric,
            "also": list(dict.fromkeys([*kept, *ticked])),
        }
        for parameter, field in self.parameter_fields:
            text = cleaned[field.name]
            if text and {metric, *each.values(), *ticked} & set(parameter.metrics):
                read, complaint = READERS[parameter.type]
                before = self.start.get(parameter.key)
                try:
                    # Left alone, `positive = 1` must not become "1", which is another definition.
                    keys[parameter.key] = before if text == written(before) else read(text)
                except (ValueError, RecursionError, csv.Error):
                    self.form.add_error(field.name, complaint)
        return keys
