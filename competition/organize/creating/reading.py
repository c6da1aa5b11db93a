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

HEADER_ROWS = 30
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
        for name, field in self.fields.items():
            field.label = LABELS[f"reading.{name}"]
        self._offer_layouts()
        self.shown = self.found.shown
        for place, column in enumerate(self.shown):
            name, kind = column.name, column.type
            detected = "As detected" if name in reading.types else f"{TYPES[kind]} (detected)"
            added = {
                "name": forms.CharField(max_length=200, initial=name, required=False),
                "type": forms.ChoiceField(choices={"": detected, **TYPES}, required=False),
                "missing": CodesField(initial=reading.missing_in(name) * by_column, required=False),
            }
            added["type"].initial = reading.types.get(name)
            added["missing"].widget.attrs["placeholder"] = "Missing codes"
            for key, field in added.items():
                field.widget.attrs["aria-label"] = f"{name}: {key}"
                self.fields[f"{key}_{place}"] = field

    def _offer_layouts(self) -> None:
        found, reading, row = self.found, self.reading, self.found.header_row
        as_read = f": row {row}" if row and row > 0 else ": none" * (row == 0)
        stated = [reading.header] if isinstance(reading.header, int) else []
        rows = sorted({*range(1, HEADER_ROWS + 1), *stated})
        words = SEPARATORS.get(found.separator)
        choices = {
            "sheet": [(name, name) for name in found.sheets],
            "header": [("none", "None"), *((str(number), f"Row {number}") for number in rows)],
            "separator": [(name, name.capitalize()) for name in SEPARATORS.values()],
        }
        detected = {"header": as_read, "separator": f": {words}" if words else ""}
        needed = {
            "sheet": len(choices["sheet"]) > 1 or reading.sheet,
            "header": row is not None,
            "separator": found.separator or found.lines,
        }
        for name, options in choices.items():
            first = "As detected" + ("" if getattr(reading, name) else detected.get(name, ""))
            self.fields[name].choices = [("", first), *options]  # type: ignore[attr-defined]
            if not needed[name]:
                del self.fields[name]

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
        return [*map(in_form_words, problems), *(e for es in self.errors.values() for e in es)]  # type: ignore[list-item]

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
        layout = {"sheet", "header", "separator"}
        if reading.model_dump(include=layout) != old.model_dump(include=layout):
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
