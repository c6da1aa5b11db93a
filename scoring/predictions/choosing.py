"""Which columns of a file hold the predictions. Where two could, neither is taken."""

import re

import numpy as np

from scoring.errors import BadInput
from scoring.predictions.expected import Expected
from scoring.predictions.layout import Field
from scoring.tables.cells import GLANCE, MISSING, matches, trimmed
from scoring.tables.grid import name_key
from scoring.tables.labels import as_number
from scoring.tables.numbers import looks_numeric
from scoring.tables.wording import listed, quoted

_SOUNDS_PREDICTED = re.compile(
    r"(?i)pred(?!ator)|(^|[\W_y])hat\b|(^|[\W_])(fit|fitted|prob|proba|probability)([\W_\d]|$)"
    r"|estimate|forecast|guess|^$"
)
_BESIDE_PREDICTION = re.compile(r"usage|(pred|conf)?(lwr|upr|lower|upper)|sefit|stderror")
_BEFORE_CLASS = re.compile(r"(?i)(?<!\d)[ .]|[_(\[=]|^(pred|proba?|p|class|x)(?=\d)")


def prediction_field(fields: list[Field], expected: Expected) -> Field:
    """The one column of numbers, labels, or probabilities of one class."""
    outcome = name_key(expected.outcome)
    named = [field for field in fields if field.name == expected.outcome] or [
        field
        for field in fields
        if field.key == outcome != "" and field.name not in expected.inputs
    ]
    others = _candidates([field for field in fields if field not in named], expected)
    fitting = [field for field in others if _fits(field, expected)]
    if named:
        rivals = [field for field in fitting if _sounds_predicted(field, expected)]
        if rivals and len(named) == 1 and _is_unfilled(named[0]):
            named = []
        elif fitting and len(named[0].cells.unique()) == 1:
            rivals = fitting  # the sample's constant may have been left in
        chosen = named + rivals
    else:
        sounding = [field for field in others if field.name and _sounds_predicted(field, expected)]
        chosen = fitting or sounding or others
        if fitting and expected.predicts == "number" and not set(sounding) & set(fitting):
            chosen = fitting + sounding  # predictions that are all text are still predictions
    if len(chosen) == 1 or (chosen and all(f.cells.equals(chosen[0].cells) for f in chosen)):
        return chosen[0]
    if chosen:
        keep = "one of them"
        if expected.predicts == "probability":
            keep = f"only the probability of {quoted(expected.classes[1])}"
        raise BadInput(
            f"The columns {listed([field.title for field in chosen])} could each be the "
            f"prediction. Keep {keep}, and name it {quoted(expected.outcome)}.",
            causes=("several prediction columns",),
        )
    raise BadInput(
        f"The file has no column of predictions. Add one named {quoted(expected.outcome)}, "
        "as in sample_submission.csv.",
        causes=("no prediction column",),
    )


def probability_fields(fields: list[Field], expected: Expected) -> dict[int, Field]:
    """The columns of probabilities by class code: one for every class, or for one of two."""
    candidates = _candidates(fields, expected)
    if len(expected.classes) == 2 and any(field.name == expected.outcome for field in fields):
        candidates = [f for f in candidates if not re.fullmatch(r"x\d+", f.name)]  # inputs
    for code_of in (_class_named, _class_suffixed):
        pairs = [(code_of(field.name, expected), field) for field in candidates]
        pairs = [(code, field) for code, field in pairs if code >= 0]
        by_class = dict(pairs)
        if len(pairs) == len(by_class) == len(expected.classes):
            return by_class
    if len(expected.classes) != 2:
        for field in candidates if not by_class else ():
            refuse_labels(field, expected)
        absent = [
            quoted(name) for code, name in enumerate(expected.classes) if code not in by_class
        ]
        raise BadInput(
            "The file needs one column of probabilities for each class, named as in "
            "sample_submission.csv. "
            + (f"There is none for {listed(absent)}." if absent else "A class has two."),
            causes=("class columns",),
        )
    field = prediction_field(fields, expected)
    if field.key == name_key(expected.outcome) or _class_suffixed(field.name, expected) != 0:
        return {1: field}
    # 0, X1, pred_1 and p are also just what people and programs call a column.
    is_numbered = field.name[-1].isdigit() and not re.search(r"(?i)^\.pred_|prob", field.name)
    if is_numbered or field.key in ("p", "x", "y"):
        raise BadInput(
            f"The column {field.title} could be the probability of either class. Give the "
            f"probability of {quoted(expected.classes[1])}, and name it "
            f"{quoted(expected.outcome)}.",
            causes=("class columns",),
        )
    return {0: field}


def refuse_labels(field: Field, expected: Expected) -> None:
    """For a column that can't be probabilities: raises BadInput if it holds classes instead."""
    top = field.cells[:GLANCE].to_pylist()
    if all(expected.class_code(cell) >= 0 for cell in top):
        wanted = "a column of probabilities for each class, named as in sample_submission.csv"
        if len(expected.classes) == 2:
            wanted = f"the probability of {quoted(expected.classes[1])}, from 0 to 1"
        raise BadInput(
            f"The file has class labels such as {quoted(top[0])} in {field.title}, but this score "
            f"takes probabilities. Give {wanted}: use predict_proba() in Python, or "
            'type = "response" or "prob" in R.',
            causes=("labels instead of probabilities",),
        )


def _class_named(name: str, expected: Expected) -> int:
    code = expected.class_code(name) if name else -1
    if code < 0 and name_key(name):  # R writes "not spam" as not.spam
        alike = [n for n, label in enumerate(expected.classes) if name_key(label) == name_key(name)]
        return alike[0] if len(alike) == 1 and as_number(name) is None else -1
    return code


def _class_suffixed(name: str, expected: Expected) -> int:
    """The class in a name such as yes, .pred_yes, prob_1, X1, yes_prob or species_Adelie."""
    name = re.sub(r"(?i)[ _.]prob(a|ability)?$|[)\]]$", "", name[:200])
    starts = [0, *(found.end() for found in _BEFORE_CLASS.finditer(name))]
    return next((code for at in starts if (code := _class_named(name[at:], expected)) >= 0), -1)


def _candidates(fields: list[Field], expected: Expected) -> list[Field]:
    def is_class(field: Field) -> bool:
        return expected.predicts == "probability" and field.name in expected.classes

    def is_input(field: Field) -> bool:
        keys = {field.key, re.sub(r"^x(?=\d)", "", field.key)}  # R reads the name 2020 as X2020
        return field.name in expected.inputs or bool(keys & expected.input_keys - {""})

    return [
        field
        for field in fields
        if is_class(field)
        or not (is_input(field) or field.is_index or _BESIDE_PREDICTION.fullmatch(field.key))
    ]


def _sounds_predicted(field: Field, expected: Expected) -> bool:
    """A name such as y_hat, none at all, or the outcome's with something added."""
    like_outcome = rf"(?i)(^|[\W_]){re.escape(expected.outcome)}([\W_\d]|$)"
    return bool(_SOUNDS_PREDICTED.search(field.name) or re.search(like_outcome, field.name))


def _is_unfilled(field: Field) -> bool:
    return bool(matches(trimmed(field.cells), MISSING).all())


def _fits(field: Field, expected: Expected) -> bool:
    """Whether the column's first cells are mostly of the kind that is asked for."""
    top = trimmed(field.cells[:GLANCE])
    top = top.filter(~matches(top, MISSING))
    if not len(top):
        return True
    if expected.predicts == "label":
        return bool(np.mean([expected.class_code(cell) >= 0 for cell in top.to_pylist()]) >= 0.5)
    return bool(looks_numeric(top).mean() >= 0.5)
