"""Forms that two people may have open at once. Each saves only what its user changed."""

from typing import Any

from django import forms


def remember_initial(form: forms.Form) -> None:
    """Make the page send back the values that it was loaded with."""
    for field in form.fields.values():
        field.show_hidden_initial = True


def edited(form: forms.Form) -> dict[str, Any]:
    """The cleaned values that differ from those which the page was loaded with."""
    return {
        name: value
        for name, value in form.cleaned_data.items()
        if name in form.changed_data or form[name].html_initial_name not in form.data
    }
