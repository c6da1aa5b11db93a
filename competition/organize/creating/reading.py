"""The panel that shows how a table was read, and the form in it that corrects the reading."""

from typing import Any

from django import forms
from django.http import QueryDict

from competition.core.models import Job
from competition.definition.labels import LABELS
from competition.organize.creating.uploads import Found, ReadArguments
from competition.organize.creating.wording import in_form_words
from scoring.spec import Reading
from scoring.tables.delimited import SEPARATORS
from scoring.tables.grid import TOP_ROWS

DECIMALS = {"": "As detected", ".": "A point: 1,234.5", ",": "A comma: 1.234,5"}
TYPES = {"number": "Number", "date": "Date", "text": "Text"}


class CodesField(forms.CharField):
    """Codes with semicolons or commas between them."""

    def clean(self, value: Any) -> list[str]:
        text = super().clean(value)
        codes = [code.strip() for code in text.split(";" if ";" in text else ",") if code.strip()]
        if len(codes) > 20 or any(len(code) > 100 for code in codes):
            raise forms.ValidationError("Give up to 20 codes, of up to 100 characters each.")
        return codes

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        codes = [str(code) for code in value]
        return "; ".join(codes) + ";" if "," in "".join(codes) else ", ".join(codes)


class ReadingForm(forms.Form):
    """Its fields for a column go by the column's place, since the name may be what changes."""

    prefix = "reading"
    sheet = forms.ChoiceField(required=False)
    header = forms.ChoiceField(required=False)
    separator = forms.ChoiceField(required=False)
    decimal = forms.ChoiceField(choices=DECIMALS, required=False)
    missing = CodesField(required=False, help_text="In every column, such as -999, ?")
    keep_all_rows = forms.BooleanField(required=False)

    def __init__(self, data: QueryDict | None, job: Job) -> None:
        self.job, self.reading = job, ReadArguments.of(job).reading
        self.found = Found.model_validate(job.result)
        reading, by_column = self.reading, isinstance(self.reading.missing, dict)
        initial = reading.model_dump() | {"separator": SEPARATORS.get(reading.separator or "")}
        super().__init__(data, initial=initial | ({"missing": []} if by_column else {}))
        self._offer_layouts()
        for name, field in self.fields.items():
            field.label = LABELS[f"reading.{name}"]
        self.shown = self.found.shown
        for place, column in enumerate(self.shown):
            name, kind = column.name, column.type
            detected = "As detected" if name in reading.types else f"{TYPES[kind]} (detected)"
            codes = reading.missing_in(name) if by_column else []
            added = {
                "name": forms.CharField(max_length=200, initial=name, required=False),
                "type": forms.ChoiceField(choices={"": detected, **TYPES}, required=False),
                "missing": CodesField(initial=codes, required=False),
            }
            added["type"].initial = reading.types.get(name)
            added["missing"].widget.attrs["placeholder"] = "Missing codes"
            for key, field in added.items():
                field.widget.attrs["aria-label"] = f"{name}: {key}"
                self.fields[f"{key}_{place}"] = field

    def _offer_layouts(self) -> None:
        """The choices of sheet, header and separator, where the file's format has them."""
        found, reading, row = self.found, self.reading, self.found.header_row
        sheets = {name: name for name in found.sheets}
        self._offer("sheet", sheets, "", needed=len(sheets) > 1 or bool(reading.sheet))
        stated = [reading.header] if isinstance(reading.header, int) else []
        rows = {str(n): f"Row {n}" for n in sorted({*range(1, TOP_ROWS + 1), *stated})}
        header = {-1: "", 0: "none"}.get(row or 0, f"row {row}")
        self._offer("header", {"none": "None", **rows}, header, needed=row is not None)
        separators = {words: words.capitalize() for words in SEPARATORS.values()}
        is_text = bool(found.separator or found.lines)
        self._offer("separator", separators, SEPARATORS.get(found.separator, ""), needed=is_text)

    def _offer(self, name: str, choices: dict[str, str], as_read: str, *, needed: bool) -> None:
        if not needed:
            del self.fields[name]
            return
        was_detected = as_read and not getattr(self.reading, name)
        choices = {"": f"As detected: {as_read}" if was_detected else "As detected", **choices}
        self.fields[name] = forms.ChoiceField(choices=choices, required=False)

    @property
    def file_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.base_fields if name in self.fields]

    @property
    def column_fields(self) -> list[list[forms.BoundField]]:
        places = range(len(self.shown))
        return [[self[f"{key}_{n}"] for n in places] for key in ("name", "type", "missing")]

    @property
    def first_rows(self) -> list[tuple[tuple[str | None, str], ...]]:
        columns = ([(cell, column.type) for cell in column.cells] for column in self.shown)
        return list(zip(*columns, strict=True))

    @property
    def notes(self) -> list[str]:
        return [in_form_words(note) for note in self.found.notes]

    @property
    def problems(self) -> list[str]:
        problems = [*self.job.problems, *self.found.undecided]
        mistakes = [str(error) for errors in self.errors.values() for error in errors]
        return [*map(in_form_words, problems), *mistakes]

    @property
    def is_open(self) -> bool:
        needs_names = self.found.header_row == 0 and not self.reading.names
        return bool(self.problems) or needs_names

    def corrected(self) -> Reading:
        """The reading that the valid form asks for."""
        given, old = self.cleaned_data, self.reading
        separators = {words: mark for mark, words in SEPARATORS.items()}
        reading = Reading(
            sheet=given.get("sheet") or None,
            header=given.get("header") or None,
            separator=separators.get(given.get("separator", "")),
            decimal=given["decimal"] or None,
            missing=given["missing"],
            keep_all_rows=given.get("keep_all_rows", False),
        )
        as_read = {
            "sheet": next(iter(self.found.sheets), ""),
            "header": self.found.header_row or "none",
            "separator": self.found.separator,
        }
        if any(getattr(reading, key) not in (getattr(old, key), as_read[key]) for key in as_read):
            return reading  # its columns are other ones
        before = [column.name for column in self.found.columns]
        names, types = list(before), {n: old.types[n] for n in before if n in old.types}
        codes = {n: old.missing_in(n) for n in before if isinstance(old.missing, dict)}
        for place, column in enumerate(self.shown):
            types.pop(column.name, None)
            codes.pop(column.name, None)
            name = names[column.place] = given[f"name_{place}"] or column.name
            types[name], codes[name] = given[f"type_{place}"], given[f"missing_{place}"]
        renamed = [n for n, name in enumerate(names, 1) if name != before[n - 1]]
        changes = {
            "names": names[: max([len(old.names), *renamed])],
            "types": {name: kind for name, kind in types.items() if kind},
        }
        if any(codes.values()):
            each = {name: [*given["missing"], *codes.get(name, [])] for name in names}
            changes["missing"] = {name: own for name, own in each.items() if own}
        return reading.model_copy(update=changes)
