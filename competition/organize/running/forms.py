"""The forms of a running competition."""

from typing import Any

from django import forms

from competition.core.web import etag_of
from competition.courses.models import Course
from competition.definition.access import CompetitionAccess
from competition.organize.creating.wording import in_form_words
from competition.organize.running.actions import NO_FRESH_SPLIT
from competition.organize.running.rescoring import RescoreArguments
from competition.organize.score_question import ScoreQuestion, further_metrics, option_for
from scoring.errors import BadInput
from scoring.metrics import metrics_for
from scoring.spec import validate_score


class ExtensionForm(forms.Form):
    until = forms.DateTimeField()

    def __init__(self, access: CompetitionAccess, data: Any) -> None:
        super().__init__(data)
        self.fields["student"] = forms.ModelChoiceField(access.competition.course.memberships.all())


class RescoreForm(forms.Form):
    outcomes = forms.CharField(
        label="Outcomes to correct",
        help_text="One on each line: the row's id as in solution.csv or train.csv, "
        "a comma, and the right outcome.",
        widget=forms.Textarea({"rows": 4, "placeholder": "id_k7x2m, 71.3"}),
        required=False,
    )

    def __init__(
        self, access: CompetitionAccess, data: Any, failed: RescoreArguments | None = None
    ) -> None:
        """It starts from the competition's score, or from what a `failed` rescore was asked."""
        competition = access.competition
        typed = [f"{name}, {value}" for name, value in failed.outcomes.items()] if failed else []
        super().__init__(data, initial={"outcomes": "\n".join(typed)})
        self.seen = etag_of(competition.spec.score.model_dump_json())
        start = failed.scoring(competition.spec.score) if failed else competition.spec.score
        outcomes = competition.spec.data.outcomes
        profiles = {
            column.name: column.profile
            for column in competition.table.columns
            if column.name == outcomes[0]
        }
        first, *others = competition.metric.parts or [competition.metric]
        self.score = ScoreQuestion(
            self, "", start.model_dump(), profiles, [first.predicts], outcomes[0]
        )
        self.outcome_names, further = outcomes, further_metrics(start.model_dump(), outcomes)
        for place, (name, metric) in enumerate(zip(further, others, strict=True), 1):
            choices = [option_for(m) for m in metrics_for(metric.predicts)]
            same = [("", f"The same as for {outcomes[0]}")] * (metric.predicts == first.predicts)
            self.fields[f"metric_{place}"] = forms.ChoiceField(
                label=f"Score for {name}",
                choices=[*same, *choices],
                initial=further[name],
                required=not same,
                widget=forms.Select({"data-further-metric": True}),
            )
        if further:
            self.fields["metric"].label = f"Score for {outcomes[0]}"
            self.fields["outcomes"].widget.attrs["placeholder"] = ", ".join(["id", *outcomes])
            self.fields["outcomes"].help_text = (
                "A row on each line: its id as in solution.csv or train.csv, then all its outcomes "
                "in their order there, with commas between them. Leave a missing one empty."
            )

    @property
    def is_stale(self) -> bool:
        """Whether the score changed after the page was shown. Sending it would change that back."""
        return bool(self.data.get("seen", self.seen) != self.seen)

    @property
    def further_fields(self) -> list[forms.BoundField]:
        return [self[f"metric_{place}"] for place in range(1, len(self.outcome_names))]

    def clean(self) -> None:
        if not self.errors:
            # An emptied field goes back to its default.
            emptied = dict.fromkeys(parameter.key for parameter in self.score.parameters)
            own = ["", *(self.cleaned_data[field.name] for field in self.further_fields)]
            self.cleaned_data["score"] = emptied | self.score.answer(
                dict(zip(self.outcome_names, own, strict=True))
            )
        if not self.errors:
            try:
                validate_score(self.cleaned_data["score"])
            except BadInput as error:
                self.add_error(None, [in_form_words(problem) for problem in error.problems])

    def clean_outcomes(self) -> dict[str, str]:
        outcomes: dict[str, str] = {}
        for line in filter(str.strip, self.cleaned_data["outcomes"].splitlines()):
            separator = next((mark for mark in "\t;,= " if mark in line.strip()), None)
            name, _, value = (
                part.strip().strip('"') for part in line.strip().partition(separator or ",")
            )
            if not name or not value:
                raise forms.ValidationError(f"“{line[:60]}” isn't an id, a comma and an outcome.")
            if outcomes.setdefault(name, value) != value:
                raise forms.ValidationError(f"“{name[:60]}” is given two different outcomes.")
        return outcomes


class CloneForm(forms.Form):
    course = forms.ChoiceField()
    slug = forms.SlugField(
        label="The copy's slug", max_length=60, help_text="The last part of its address."
    )
    fresh_split = forms.BooleanField(
        label="Draw a fresh split",
        help_text="Last term's train.csv then holds most of the new hidden outcomes. "
        "Left off, the same rows stay hidden.",
        required=False,
    )

    def __init__(self, access: CompetitionAccess, data: Any) -> None:
        organized = Course.objects.filter(
            memberships__user=access.user,
            memberships__is_organizer=True,
            memberships__removed=False,
        )
        super().__init__(data, initial={"slug": f"{access.competition.slug[:55]}-copy"})
        choices = list(organized.order_by("-pk").values_list("slug", "name"))
        self.fields["course"] = forms.ChoiceField(label="Into the course", choices=choices)
        fresh, kind = self.fields["fresh_split"], access.competition.spec.split.kind
        if kind == "time":
            fresh.help_text, fresh.widget.attrs["disabled"] = NO_FRESH_SPLIT, True
        elif kind == "column":
            fresh.help_text = f"At random, in parts of the same sizes as yours. {fresh.help_text}"
