"""The form's own kinds of field."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any

import pandas as pd
from django import forms
from django.forms.utils import flatatt
from django.http import QueryDict
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from scoring.tables.cells import cells_of
from scoring.tables.dates import whole_readings


class LongSelect(forms.Select):
    """Django renders a template for each option, which takes seconds for a wide table."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = format_html_join(
            "",
            '<option value="{}"{}>{}</option>',
            ((key, " selected" * (key == value), label) for key, label in self.choices),
        )
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), options)


class ColumnField(forms.ChoiceField):
    widget = LongSelect

    def __init__(self, *, none: str = "", **options: Any) -> None:
        super().__init__(required=not none, **options)
        self.none = none

    def offer(self, names: list[str]) -> None:
        self.choices = [("", self.none or "Choose a column"), *((name, name) for name in names)]


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


class WordsField(forms.Field):
    """A list, typed as “code, report”."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        return [word.strip() for word in re.split(r"[,;]", value or "") if word.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool((initial or []) != self.to_python(data))


class ShareField(forms.Field):
    """“30%” and “0.3” are shares; “42” is a count."""

    def prepare_value(self, value: Any) -> Any:
        is_share = isinstance(value, float)
        return f"{(Decimal(repr(value)) * 100).normalize():f}%" if is_share else value

    def to_python(self, value: Any) -> float | None:
        text = "".join(str(value or "").split())
        if not text:
            return None
        try:
            if text.endswith("%"):
                return float(Decimal(text[:-1]) / 100)
            return int(text) if text.isdecimal() else float(text)
        except (ArithmeticError, ValueError):
            raise forms.ValidationError("Write a plain number, such as 30% or 1500.") from None


class CutField(TextField):
    """A day in any spelling that is clear, a number such as a year, or “the last 3 months”."""

    def prepare_value(self, value: Any) -> str:
        return "" if value is None else str(value)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> str | None:
        text = str(super().clean(value))
        readings = list(whole_readings(cells_of([text[:100]])).values()) if text else []
        if len(readings) > 1:
            raise forms.ValidationError("That can be read two ways. Write it as in 2012-09-30.")
        if not readings:
            return text or None
        moment = pd.Timestamp(readings[0][0])
        if re.fullmatch(r"\d{4}\W*(\d\d|[^\W\d]+)|(\d\d|[^\W\d]+)\W+\d{4}", text):  # a month
            moment += pd.offsets.MonthEnd(0)
        return str(moment if ":" in text else moment.date())


class MomentField(forms.DateTimeField):
    """In the course's time zone, to the minute."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")

    def prepare_value(self, value: Any) -> Any:
        return _local(value) if isinstance(value, datetime) else value

    def clean(self, value: Any) -> datetime | None:
        if not self.has_changed(self.initial, value):
            return None  # unused, and the end of a day can be a time that the clocks show twice
        moment = super().clean(value)
        return moment and _local(moment)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data or initial) and data != (initial and f"{_local(initial):%Y-%m-%dT%H:%M}")


def _local(moment: datetime) -> datetime:
    return timezone.make_naive(moment) if moment.tzinfo else moment


def whole_number(help_text: str = "", **options: Any) -> forms.IntegerField:
    options = {"min_value": 0, "required": False, **options}
    return forms.IntegerField(help_text=help_text, **options)


def with_names_restored(data: QueryDict, names: list[str]) -> QueryDict:
    """A spreadsheet's headers can hold line breaks, and browsers send each one back as CR LF."""
    as_sent = {re.sub(r"\r\n|\r|\n", "\r\n", name): name for name in names}
    restored = data.copy()
    for key, values in data.lists():
        restored.setlist(key, [as_sent.get(value, value) for value in values])
    return restored
