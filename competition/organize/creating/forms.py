"""A definition as a form. The field `split_hidden` is the key `split.hidden`.

What the organizer leaves alone is carried over from the definition as it was, so that a round
trip changes nothing that the form shows less exactly, such as a time's seconds or a list's order.
"""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any
from urllib.parse import quote

from django import forms
from django.http import QueryDict

from competition.core.errors import Refusal
from competition.definition.changes import needs_new_split
from competition.definition.labels import LABELS
from competition.definition.models import Competition, Table
from competition.definition.row_files import files_of
from competition.organize.creating import lists, rounds, suggestions
from competition.organize.creating.fields import (
    ColumnField,
    CutField,
    MomentField,
    ShareField,
    TextField,
    WordsField,
    whole_number,
    with_names_restored,
)
from competition.organize.creating.wording import (
    DATE_ORDERS,
    FEEDBACK,
    PUBLIC_ROWS,
    REFERENCE_SETS,
    SPLITS,
    in_form_words,
)
from competition.organize.score_question import ScoreQuestion
from scoring.errors import BadInput
from scoring.preview.columns import Column
from scoring.spec import Rules, Spec, SplitDesign, Unit, validate_spec
from scoring.spec.moments import stretch_of
from scoring.spec.rounds import MAX_ROUNDS
from scoring.spec.split import DEFAULT_HIDDEN, LATER_KINDS, TIME_KEYS
from scoring.splits.selecting import kept_columns

ROLES = ("inputs", "train_only", "groups")


class DefinitionForm(forms.Form):
    title = TextField(max_length=200)
    slug = TextField(required=False, help_text="The last part of its address.")
    description = TextField(
        help_text="Optional. Markdown works.",
        widget=forms.Textarea({"rows": 3}),
        required=False,
    )
    unit_name = TextField(help_text="Such as a country, a patient, an hour.")
    unit_column = ColumnField(
        none="Nothing: each row is a unit",
        help_text="A random split keeps a unit's rows together. In a forecast, it names a series.",
    )
    data_outcome = ColumnField(help_text="Rows without one are left out.")
    data_files = ColumnField(
        none="Nothing: leave the zip out",
        help_text="Students get each file under a new name, which gives nothing away.",
    )
    data_weight = ColumnField(
        none="Nothing: all rows count the same",
        help_text="Students see the weights only if you tick the column above.",
    )
    data_date_order = forms.ChoiceField(choices=DATE_ORDERS, required=False)
    split_kind = forms.ChoiceField(choices=SPLITS)
    split_column = ColumnField(none="The outcome")
    split_hidden = ShareField(help_text="A share, or a number of units.")
    split_after = CutField(
        required=False, help_text="A day such as 2012-09-30, or “the last 3 months”."
    )
    split_until = CutField(required=False, help_text="A day. Later rows are in no file.")
    split_public_rows = forms.ChoiceField(
        choices=PUBLIC_ROWS,
        required=False,
        help_text="With random blocks, feedback shows the period that decides the result.",
    )
    split_outcomes_later = forms.BooleanField(
        required=False, help_text="Hidden rows may have no outcome yet. You upload them when known."
    )
    split_public = ShareField(help_text="The rest decide the result.")
    split_seed = whole_number("Left empty, it is secret and random, and then kept.")
    data_id = ColumnField(none="New, random ids", help_text="Your own ids can give outcomes away.")
    data_truth = ColumnField(none="Not known", help_text="For simulated data.")
    data_credit = TextField(required=False)
    data_can_be_looked_up = forms.BooleanField(required=False)
    reference_set = forms.ChoiceField(choices=REFERENCE_SETS, label=LABELS["references"])
    rules_daily_limit = whole_number("0 for no limit.", required=True)
    rules_total_limit = whole_number("0 for no limit.", required=True)
    rules_team_size = whole_number(min_value=1, required=True)
    rules_refits = whole_number(
        "On each, teams can fit their own methods again. Left empty: 20, or 5 for a large table. "
        "0 turns refits off."
    )
    rules_feedback = forms.ChoiceField(choices=FEEDBACK)
    rules_opens = MomentField(required=False)
    rules_closes = MomentField(required=False)
    rules_late_until = MomentField(required=False, help_text="Left empty, none is accepted.")
    rules_late_penalty = forms.FloatField(
        min_value=0,
        max_value=100,
        required=False,
        help_text="Of the late work's points. At 0, each late day is a free further try.",
    )
    rules_final_entries = whole_number("The best on the private rows counts.", min_value=1)
    rules_reveals = MomentField(required=False)
    rules_hand_in = WordsField(
        required=False, help_text="Files that each team also hands in, such as: code, report."
    )
    rules_share_solution = forms.BooleanField(required=False)
    rounds_count = whole_number("Empty for none.", max_value=MAX_ROUNDS, label="Rounds")
    rounds_after = CutField(
        required=False, label="The first follows", help_text="A day such as 2012-09-30."
    )
    rounds_length = TextField(
        required=False, label="Each forecasts", help_text="Such as 1 week, or 2 months."
    )
    rounds_opens = MomentField(required=False, label="The first opens")
    rounds_closes = MomentField(required=False, label="The first closes")
    rounds_reveals = MomentField(required=False, label="The first is revealed")

    spec: Spec  # once it is valid

    def __init__(
        self,
        data: QueryDict | None,
        table: Table,
        start: Mapping[str, Any],
        *,
        editing: Competition | None = None,
        fixed: bool = False,
    ) -> None:
        """`start` is a definition, or the beginnings of one. `fixed` leaves wording and rules."""
        self.start = _with_defaults(start)
        data = data and with_names_restored(data, [column.name for column in table.columns])
        super().__init__(data, initial=_initial(self.start))
        self.table, self.editing, self.fixed = table, editing, fixed
        self.columns = {column.name: column for column in table.columns}
        self.ambiguous = [name for name, column in self.columns.items() if column.ambiguous_date]
        self.shown = _given(self.start["data"]) if fixed else list(self.columns)
        self.first_lines = lists.lines_of(self.start)
        self.lines = lists.lines_in(data) if data and not fixed else self.first_lines
        self.ticked = {
            role: set(data.getlist(role) if data and not fixed else self.start["data"][role])
            for role in ROLES
        }
        profiles = {name: column.profile for name, column in self.columns.items()}
        self.score = ScoreQuestion(
            self, "score_", self.start["score"], profiles, first=self.initial["data_outcome"]
        )
        for name, field in list(self.fields.items()):
            field.label = LABELS.get(_key(name), field.label)
            if isinstance(field, MomentField):
                field.initial = self.initial[name]
            if isinstance(field, ColumnField):
                field.offer(list(self.columns))
            if fixed and needs_new_split(_key(name)):
                del self.fields[name]
        if not files_of(table) and not self.start["data"].get("files"):
            self.fields.pop("data_files", None)
        self.fields["rules_feedback"].disabled = fixed
        self.fields["slug"].widget.attrs["placeholder"] = (
            editing.slug if editing else "From the title"
        )
        if self.ambiguous and not fixed:
            names = ", ".join(f"“{name}”" for name in self.ambiguous[:5])
            self.fields["data_date_order"].help_text = f"Those in {names} can be read both ways."
        else:
            self.fields.pop("data_date_order", None)

    @property
    def column_lines(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "why": self._why(name),
                "why_field": _why_field(name),
                **{role: name in names for role, names in self.ticked.items()},
                **({} if self.fixed else self._about(self.columns[name])),
            }
            for name in self.shown
        ]

    @property
    def unfinished(self) -> list[Column]:
        """The columns that are empty from some date on."""
        return [column for column in self.columns.values() if column.known_until]

    @property
    def shown_lines(self) -> dict[str, list[lists.Line]]:
        return {kind: lines or [{}] for kind, lines in self.lines.items()}

    def _about(self, column: Column) -> dict[str, Any]:
        return {
            "column": column,
            "doubt": suggestions.why_not_an_input(column, self.table.rows or 0),
            "metric": suggestions.metric_for(column),
            "averaged_metric": suggestions.averaged_metric_for(column),
            "is_time": suggestions.is_time(column),
        }

    def _why(self, name: str) -> str:
        before = str(self.start["data"]["known_because"].get(name, ""))
        typed = str(self.data.get(_why_field(name), before))
        return before if "".join(typed.split()) == "".join(before.split()) else typed.strip()

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"].lower()
        others = Competition.objects.exclude(slug=self.editing.slug if self.editing else "")
        if others.filter(slug=slug).exists():
            free = suggestions.free_slug(slug)
            raise forms.ValidationError(f"The slug “{slug}” is taken. “{free}” is free.")
        return str(slug)

    def clean(self) -> None:
        if self.errors:
            return
        try:
            fields = self._definition()
            if self.errors:  # a parameter of the score can't be read
                return
            self.spec = validate_spec(fields)
        except BadInput as error:
            self.add_refusal(error)
            return
        unsettled = set(self.ambiguous) & {*kept_columns(self.spec), *self.spec.data.where}
        if unsettled and not self.fixed and not self.spec.data.date_order:
            self.add_error("data_date_order", f"Say how “{min(unsettled)}” writes its dates.")

    def add_refusal(self, refusal: BadInput | Refusal) -> None:
        """Each problem goes beside the field that it starts with, if there is one."""
        for problem in refusal.problems if isinstance(refusal, BadInput) else [str(refusal)]:
            key, _, rest = problem.partition(" ")
            name = next((name for name in self.fields if _key(name) == key), None)
            self.add_error(name, in_form_words(f"This {rest}" if name else problem))

    def _definition(self) -> dict[str, Any]:
        fields = deepcopy(self.start)
        for name in set(self.changed_data) - {"reference_set", *self.score.names, *rounds.FIELDS}:
            section, _, key = _key(name).rpartition(".")
            value = self.cleaned_data[name]
            chosen = isinstance(self.fields[name], forms.ChoiceField)
            (fields[section] if section else fields)[key] = (value or None) if chosen else value
        # A rule that was emptied goes back to its default.
        fields["rules"] = {key: rule for key, rule in fields["rules"].items() if rule is not None}
        fields["course"] = self.table.course.slug
        kept = self.editing.slug if self.editing else None
        fields["slug"] = self.cleaned_data["slug"] or kept or suggestions.free_slug(fields["title"])
        if not self.fixed:
            first = self.cleaned_data["data_outcome"]
            outcomes = lists.outcomes_from(first, self.lines["outcome"], self.columns)
            fields["data"]["outcome"] = list(outcomes)
            fields["score"] = self.score.answer(outcomes)
            self._add_split(fields)
            self._add_lines(fields)
        reasons = {name: self._why(name) for name in self.shown}
        inputs = _given(fields["data"])
        fields["data"]["known_because"] = {n: reasons[n] for n in inputs if reasons.get(n)}
        return fields

    def _add_split(self, fields: dict[str, Any]) -> None:
        data, split = fields["data"], fields["split"]
        if split["kind"] in ("random", "per_team"):
            split["column"] = None
        if split["kind"] not in LATER_KINDS:
            split["outcomes_later"] = False
        if split["kind"] != "time":
            split |= dict.fromkeys(TIME_KEYS)
        elif "split_after" in self.changed_data:  # one field serves two keys
            cut = self.cleaned_data["split_after"]
            split["last"], split["after"] = (cut, None) if stretch_of(cut or "") else (None, cut)
        if split["after"] is not None or split["last"]:
            split["hidden"] = DEFAULT_HIDDEN
        before, fields["rounds"] = fields.get("rounds", []), []
        if split["kind"] == "time":
            fields["rounds"] = rounds.rounds_from(self.cleaned_data, self.changed_data, before)
        if fields["rounds"]:
            split |= {"after": None, "last": None, "until": None, "hidden": DEFAULT_HIDDEN}
        for role in ROLES:
            in_order = dict.fromkeys([*data[role], *self.columns])
            data[role] = [n for n in in_order if n in self.ticked[role] and n in self.columns]
        usage = split["kind"] == "column" and split["column"]
        secret = {*data["outcome"], data.get("truth"), usage}
        data["inputs"] = [name for name in data["inputs"] if name not in secret]

    def _add_lines(self, fields: dict[str, Any]) -> None:
        changed = {kind for kind, lines in self.lines.items() if lines != self.first_lines[kind]}
        if "where" in changed:
            fields["data"]["where"] = lists.where_from(self.lines["where"], self.columns)
        cuts = {test["name"]: test.get("after") for test in fields.get("extra_tests", ())}
        if "test" in changed:
            fields["extra_tests"] = lists.tests_from(self.lines["test"], self.columns)
        for test in fields.get("extra_tests", ()):  # the form has no field for it
            test["after"] = cuts.get(test["name"]) if fields["split"]["kind"] == "time" else None
        if (wanted := self.cleaned_data["reference_set"]) != "own":
            fields["references"] = None if wanted == "default" else []
        elif "reference" in changed or not fields.get("references"):
            fields["references"] = lists.references_from(self.lines["reference"])


def _given(data: Mapping[str, Any]) -> list[str]:
    return list(filter(None, [data.get("files"), *data["inputs"]]))


def _why_field(column: str) -> str:
    return f"why_{quote(column)}"


def _key(name: str) -> str:
    return name.replace("_", ".", 1)


def _with_defaults(start: Mapping[str, Any]) -> dict[str, Any]:
    return {
        **start,
        "data": {"known_because": {}, **{role: [] for role in ROLES}, **start["data"]},
        "unit": Unit(**start.get("unit", {})).model_dump(),
        "split": SplitDesign(**start.get("split", {})).model_dump(),
        "rules": Rules(**start.get("rules", {})).model_dump(),
    }


def _initial(start: Mapping[str, Any]) -> dict[str, Any]:
    initial = {**start, **rounds.initial_of(start.get("rounds", []))}
    for section in ("data", "unit", "split", "rules"):
        initial |= {f"{section}_{key}": value for key, value in start[section].items()}
    if last := start["split"]["last"]:
        initial["split_after"] = f"the last {last}"
    initial["split_public_rows"] = start["split"]["public_rows"] or "earliest"
    references = start.get("references")
    chosen = "default" if references is None else "own" if references else "none"
    first = next(iter(lists.outcomes_in(start)), "")
    return initial | {"reference_set": chosen, "data_outcome": first}
