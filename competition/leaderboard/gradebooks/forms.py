from django import forms
from django.http import QueryDict

from competition.core.web import etag_of
from competition.leaderboard.gradebooks.filling import MOST_POINTS, Filling, FillOptions


class FillForm(forms.Form):
    column = forms.ChoiceField(label="Column to fill", required=False)
    name = forms.CharField(label="Name of the new column", required=False, max_length=200)
    out_of = forms.DecimalField(
        label="Full marks are worth",
        required=False,
        min_value=0,
        max_value=MOST_POINTS,
        help_text="The column's maximum, as a rule. The points are scaled to it.",
    )
    accept_likely = forms.BooleanField(
        label="I have checked the likely matches: fill them in too", required=False
    )

    def __init__(self, data: QueryDict, filling: Filling) -> None:
        # Choices made for one file, and its matches, don't carry over to another.
        rows = zip(filling.people, filling.matches, strict=True)
        students = filling.sheet.students
        whom = [(row, match.status, [students[at] for at in match.students]) for row, match in rows]
        self.shown = etag_of((filling.table.header, whom)).strip('"')
        self.was_shown = data.get("shown") == self.shown
        first = {"column": filling.suggested_column()}
        super().__init__(data if self.was_shown else first, auto_id="fill_%s")
        column = self.fields["column"]
        assert isinstance(column, forms.ChoiceField)
        blank = "A new column" if filling.system.creates_columns else "Choose a column"
        column.choices = [("", blank), *((header, header) for header in filling.columns)]
        if not filling.system.creates_columns or self.data.get("column"):
            del self.fields["name"]

    def choices(self) -> FillOptions:
        given = self.cleaned_data
        column = given["column"] or given.get("name", "")
        return FillOptions.model_construct(  # the form has checked them, by its own bounds
            column=column, out_of=float(given["out_of"] or 0), accept_likely=given["accept_likely"]
        )
