"""The pages' forms. The rules that the API shares with them are in the actions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password

from competition.core.errors import Refusal
from competition.courses.actions.courses import time_zones
from competition.courses.models import ColumnMapping, Course
from competition.courses.rosters import RosterSheet

# Keeps a phone from capitalizing or correcting what is typed.
VERBATIM = {"autocapitalize": "none", "autocorrect": "off", "spellcheck": "false"}


@contextmanager
def refusals_on(form: forms.Form, field: str | None = None) -> Iterator[None]:
    """Show an action's refusal in the form, which keeps what was typed."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(field, str(refusal))


class NewPassword(forms.CharField):
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    default_validators = [validate_password]

    def __init__(self, **options: Any) -> None:
        super().__init__(strip=False, max_length=200, **options)

    def clean(self, value: Any) -> str:
        """Its hash, or "" for none."""
        password = super().clean(value)
        return make_password(password) if password else ""


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Join code",
        max_length=200,
        help_text="Eight letters and digits, from your instructor.",
        widget=forms.TextInput(
            {**VERBATIM, "autocapitalize": "characters", "autocomplete": "off", "autofocus": True}
        ),
    )


class NameForm(forms.Form):
    name = forms.CharField(
        label="Your full name",
        max_length=150,
        help_text="Only organizers see it. Classmates see an alias.",
        widget=forms.TextInput({"autocomplete": "name", "autocapitalize": "words"}),
    )


class NewcomerForm(NameForm):
    password = NewPassword(
        label="Password (optional)",
        required=False,
        help_text="At least 8 characters. You need one to sign in on another device, "
        "such as your laptop. You can add it later.",
    )
    first_time = forms.BooleanField(
        label="I haven't joined this course before",
        help_text="If you have, under any name, sign in to that account or open this link in the "
        "browser that you used. A second account would have none of your work.",
    )


class PasswordForm(forms.Form):
    username = forms.RegexField(
        r"^[a-zA-Z0-9.@+_-]+\Z",
        label="User name",
        max_length=150,
        strip=True,
        error_messages={"invalid": "Use the letters a to z, digits and . @ + _ -"},
        widget=forms.TextInput({**VERBATIM, "autocomplete": "username"}),
    )
    current = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    password = NewPassword(
        label="New password", help_text="At least 8 characters. It signs out your other devices."
    )


class AliasForm(forms.Form):
    alias = forms.CharField(max_length=40, widget=forms.TextInput({"autocomplete": "off"}))


class CourseForm(forms.Form):
    name = forms.CharField(max_length=200)
    time_zone = forms.ChoiceField(
        choices=lambda: [(zone, zone.replace("_", " ")) for zone in time_zones().values()],
        initial="UTC",
        help_text="Deadlines are in this zone, and daily limits reset at its midnight.",
    )


class CourseSettingsForm(CourseForm):
    """Two people may have it open at once, so each saves only what they changed."""

    def __init__(self, data: Any, course: Course) -> None:
        super().__init__(data, initial={"name": course.name, "time_zone": course.time_zone})
        for field in self.fields.values():
            field.show_hidden_initial = True  # the page sends back what it was loaded with

    def to_save(self) -> dict[str, str]:
        edited = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in self.changed_data or self[name].html_initial_name not in self.data
        }
        return {**self.initial, **edited}


class NewCourseForm(CourseForm):
    slug = forms.CharField(
        label="Slug (optional)",
        max_length=60,
        required=False,
        help_text="The course's name in addresses and scripts, like stats-101. It can't change.",
        widget=forms.TextInput(VERBATIM),
    )


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=150)

    def words(self) -> str:
        return str(self.cleaned_data["q"]) if self.is_valid() else ""


class SeatForm(forms.Form):
    seat = forms.IntegerField()


class MappingForm(forms.Form):
    """Which columns of a roster mean what, for headers that aren't recognized."""

    first = forms.ChoiceField(label="Name, or first name")
    last = forms.ChoiceField(label="Last name", required=False)
    key = forms.ChoiceField(
        label="What tells students apart",
        required=False,
        help_text="An e-mail address or ID: the column by which your gradebook finds a student.",
    )
    others = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)

    def __init__(self, data: Any, sheet: RosterSheet, guess: ColumnMapping) -> None:
        initial = dict(zip(("first", "last"), guess.name, strict=False))
        super().__init__(data, initial={**initial, "key": guess.key, "others": guess.identity})
        self.sheet = sheet
        columns = [(c, f"{c}: {sheet.rows[0][c][:40] or '(empty)'}") for c in sheet.columns]
        blanks = {"first": "Choose a column", "last": "No such column", "key": "Only their names"}
        for name, field in self.fields.items():
            assert isinstance(field, forms.ChoiceField)
            field.choices = [("", blanks[name]), *columns] if name in blanks else columns

    def mapping(self) -> ColumnMapping:
        chosen = self.cleaned_data
        name = list(dict.fromkeys(filter(None, (chosen["first"], chosen["last"]))))
        kept = {*name, chosen["key"], *chosen["others"]}
        return ColumnMapping(name, chosen["key"], [c for c in self.sheet.columns if c in kept])
