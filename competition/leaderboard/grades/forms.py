"""The editor of grading rules: a small form for each rule."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import ClassVar, cast

from django import forms
from django.http import QueryDict
from django.utils import timezone

from competition.core.errors import Refusal
from competition.definition.models import Competition
from competition.leaderboard.grades.actions import with_rules
from competition.leaderboard.grades.rules import applied, reference_names
from competition.leaderboard.models import MAX_REASON
from scoring.errors import BadInput
from scoring.grading.marks import round_points
from scoring.grading.sentences import ROWS
from scoring.spec.grading import (
    MAX_BANDS,
    MAX_POINTS,
    MAX_RULES,
    Bar,
    Rule,
    Submitted,
    score_in_short,
)

Keys = dict[str, object]  # of a table `[[grading]]`


def _points(label: str = "Points", *, required: bool = True, least: int = 0) -> forms.DecimalField:
    return forms.DecimalField(
        label=label, required=required, min_value=least, max_value=MAX_POINTS, decimal_places=2
    )


class BarField(forms.CharField):
    """A reference model's name, or a score."""

    references: Sequence[str] = ()  # a name may look like a number

    def __init__(self, label: str) -> None:
        hints = {"list": "references", "placeholder": "Reference or score", "autocomplete": "off"}
        super().__init__(label=label, max_length=200, widget=forms.TextInput(hints))

    def clean(self, value: object) -> Bar:
        text: str = super().clean(value)
        number = text.replace("−", "-")
        if text in self.references or not re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", number):
            return text
        try:
            return float(number)
        except ValueError:
            problem = "Write a score with a decimal point and no comma."
            raise forms.ValidationError(problem) from None


def _typed(bar: object) -> str:
    return bar if isinstance(bar, str) else str(bar).removesuffix(".0")


def _rows() -> forms.ChoiceField:
    return forms.ChoiceField(label="On", choices=ROWS.items(), initial="private")


def _within_noise(label: str) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


class RuleForm(forms.Form):
    kind: ClassVar[str]
    title: ClassVar[str]
    use_required_attribute = False  # or an unfinished rule couldn't be removed

    def __init__(self, editor: "RulesEditor", prefix: str, start: Keys | None) -> None:
        """Without `start`, it reads what the editor was sent."""
        self.editor = editor
        data = editor.data if start is None else None
        super().__init__(data, prefix=prefix, initial=self.shown(start) if start else {})

    def shown(self, keys: Keys) -> Keys:
        return keys | {"points": round_points(float(str(keys.get("points", 0))))}

    def keys_given(self) -> Keys:
        return {"kind": self.kind, **self.cleaned_data}

    @property
    def inputs(self) -> list[forms.BoundField]:
        return self.visible_fields()


class BarForm(RuleForm):
    def __init__(self, editor: "RulesEditor", prefix: str, start: Keys | None) -> None:
        super().__init__(editor, prefix, start)
        for field in self.fields.values():
            if isinstance(field, BarField):
                field.references = editor.references
        now = score_in_short(editor.competition.spec.score)
        self.initial["written_for"] = self.initial.get("written_for") or now
        self.fields["written_for"] = forms.CharField(widget=forms.HiddenInput, required=False)
        if (self["written_for"].value() or now) != now:
            label = f"The numbers above are now for {editor.competition.metric.label}"
            self.fields["updated"] = forms.BooleanField(label=label, required=False)

    def keys_given(self) -> Keys:
        keys = super().keys_given()
        return keys | {"written_for": None} if keys.pop("updated", False) else keys


class ReachForm(BarForm):
    kind, title = "reach", "Reach a reference or a score"
    target, rows, points = BarField("At least as good as"), _rows(), _points()
    within_noise = _within_noise("Also count an entry that isn’t clearly worse")

    def shown(self, keys: Keys) -> Keys:
        return super().shown(keys) | {"target": _typed(keys["reference"] or keys["score"])}

    def keys_given(self) -> Keys:
        keys = super().keys_given()
        target = keys.pop("target")
        return keys | {"reference" if isinstance(target, str) else "score": target}


class ScaleForm(BarForm):
    kind, title = "scale", "Points that grow with the score"
    start, to, rows, points = BarField("None at"), BarField("All at"), _rows(), _points()

    def shown(self, keys: Keys) -> Keys:
        return super().shown(keys) | {"start": _typed(keys["from"]), "to": _typed(keys["to"])}

    def keys_given(self) -> Keys:
        keys = super().keys_given()
        keys["from"] = keys.pop("start")
        return keys


class RankForm(RuleForm):
    kind, title = "rank", "Points by rank"
    rows = _rows()
    within_noise = _within_noise("Use the best rank in each team’s range")

    def __init__(self, editor: "RulesEditor", prefix: str, start: Keys | None) -> None:
        super().__init__(editor, prefix, start)
        used = [
            band
            for band in range(MAX_BANDS)
            for name in (f"through_{band}", f"points_{band}")
            if self.data.get(self.add_prefix(name), self.initial.get(name, "")) != ""
        ]
        self.shown_bands = range(min(max(used, default=0) + 3, MAX_BANDS))
        for band in self.shown_bands:
            self.fields[f"through_{band}"] = forms.IntegerField(
                label="Up to rank", required=False, min_value=1, max_value=100_000
            )
            self.fields[f"points_{band}"] = _points(required=False)

    def shown(self, keys: Keys) -> Keys:
        bands = cast(list[dict[str, float]], keys["bands"])
        return keys | {
            f"{name}_{place}": round_points(value)
            for place, band in enumerate(bands)
            for name, value in band.items()
        }

    def clean(self) -> None:
        given = self.cleaned_data
        pairs = [
            [given.pop(f"{n}_{b}", None) for n in ("through", "points")] for b in self.shown_bands
        ]
        pairs = [pair for pair in pairs if pair != [None, None]]
        if not self.errors and (not pairs or any(None in pair for pair in pairs)):
            raise forms.ValidationError("Give a band both its last rank and its points.")
        given["bands"] = [{"through": through, "points": points} for through, points in pairs]

    @property
    def inputs(self) -> list[forms.BoundField]:
        return [self["rows"], self["within_noise"]]

    @property
    def bands(self) -> list[list[forms.BoundField]]:
        return [[self[f"through_{band}"], self[f"points_{band}"]] for band in self.shown_bands]


class SubmittedForm(RuleForm):
    kind, title = "submitted", "Taking part"
    count = forms.IntegerField(label="Scored submissions", min_value=1, initial=1)
    by = forms.DateTimeField(
        label="By (optional)",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )
    points = _points()

    def clean_by(self) -> datetime | None:
        """The field shows no seconds, and a saved time keeps its own."""
        by: datetime | None = self.cleaned_data["by"]
        rules = self.editor.competition.spec.grading
        saved = (rule.by for rule in rules if isinstance(rule, Submitted))
        for moment in filter(None, saved):
            local = timezone.localtime(moment) if moment.tzinfo else timezone.make_aware(moment)
            if local.replace(second=0, microsecond=0) == by:
                return moment
        return by and timezone.make_naive(by)


FORMS = {form.kind: form for form in (ReachForm, ScaleForm, RankForm, SubmittedForm)}


class RulesEditor:
    """`rules` is what the finished forms come to, or None while there are `problems`."""

    def __init__(self, competition: Competition, data: QueryDict | None) -> None:
        self.competition, self.data = competition, data
        self.references = reference_names(competition)
        self.problems: list[str] = []
        self.rules: Sequence[Rule] | None = competition.spec.grading
        if data is None:
            self.forms = [
                FORMS[one.rule.kind](self, f"rule{place}", one.rule.model_dump())
                for place, one in enumerate(applied(competition, competition.spec.grading))
            ]
            return
        kinds, added = data.getlist("kind"), data.getlist("add")
        if not {*kinds, *added} <= FORMS.keys() or len(kinds + added) > MAX_RULES:
            raise Refusal(f"There can be up to {MAX_RULES} rules, of the kinds on the page.")
        self.forms = [
            FORMS[kind](self, prefix, None)
            for kind, prefix in zip(kinds, data.getlist("prefix"), strict=False)
            if prefix != data.get("remove")
        ]
        self.rules = self._read()
        taken = {form.prefix for form in self.forms}
        free = (f"rule{n}" for n in range(MAX_RULES) if f"rule{n}" not in taken)
        for kind in added:
            self.forms.append(new := FORMS[kind](self, next(free), {}))
            first = new.fields.get("through_0") or new.inputs[0].field
            first.widget.attrs["autofocus"] = True

    @property
    def offered(self) -> list[tuple[str, str]]:
        """The kinds of rule that can be added, with their titles."""
        by_score = [] if self.competition.per_team else [ReachForm, ScaleForm, RankForm]
        return [(form.kind, form.title) for form in (*by_score, SubmittedForm)]

    def _read(self) -> Sequence[Rule] | None:
        for number, form in enumerate(self.forms, 1):
            for name, errors in form.errors.items():
                label = f" {form[name].label}:" if name in form.fields else ""
                self.problems.append(f"Rule {number}.{label} {' '.join(map(str, errors))}")
            form.errors.clear()  # typing renews the list of problems, and not the fields
        if self.problems:
            return None
        try:
            return with_rules(self.competition, [form.keys_given() for form in self.forms]).grading
        except BadInput as error:
            self.problems = [_in_form_words(problem) for problem in error.problems]
            return None


def _in_form_words(problem: str) -> str:
    problem = re.sub(r"^grading\[(\d+)\]\.", r"Rule \1’s ", problem)
    return re.sub(r"^grading\[(\d+)\]", r"Rule \1", problem)


class AdjustmentForm(forms.Form):
    alias = forms.CharField(label="Student")
    points = _points("Points, + or −", least=-MAX_POINTS)
    reason = forms.CharField(label="Reason, which the student will read", max_length=MAX_REASON)
    team = forms.BooleanField(label="For everyone in their team", required=False)
