"""Which columns of a file hold the predictions. Where two could, neither is taken."""

import re
from collections.abc import Callable, Collection

from scoring.arrays import Bools
from scoring.errors import BadInput
from scoring.predictions.fields import Field, differ
from scoring.predictions.values import PredictionFile
from scoring.tables.cells import GLANCE, MISSING, Cells, matches, trimmed
from scoring.tables.grid import name_key
from scoring.tables.numbers import looks_numeric
from scoring.wording import listed, quoted

_SOUNDS_PREDICTED = re.compile(
    r"(?i)pred(?!ator)|(^|[\W_y])hat\b|(^|[\W_])(fit|fitted|prob|proba|probability)([\W_\d]|$)"
    r"|estimate|forecast|guess|^$"
)
_BESIDE_PREDICTION = re.compile(r"usage|(pred|conf)?(lwr|upr|lower|upper)|sefit|stderror")


def prediction_field(
    file: PredictionFile,
    outcome: str,
    *,
    fits: Callable[[Cells], Bools] = looks_numeric,
    even_text: bool = False,
    own: Collection[str] = (),
    keep: str = "one of them",
) -> Field:
    """The one column of predictions. Raises BadInput if there is none, or several.

    `fits` says which cells are of the kind that is asked for. With `even_text`, a column that is
    named like predictions counts whatever it holds. Of several, the student is told to `keep` one.
    """
    named = [field for field in file.fields if field.name == outcome] or [
        field
        for field in file.fields
        if field.key == name_key(outcome) != "" and field.name not in file.inputs
    ]
    others = candidates(file, own, named)
    fitting = [field for field in others if _mostly(fits, field)]
    if named:
        rivals = [field for field in fitting if sounds_predicted(field, outcome)]
        if rivals and len(named) == 1 and is_unfilled(named[0]):
            named = []
        elif fitting and len(named[0].cells.unique()) == 1:
            rivals = fitting  # the sample's constant may have been left in
        chosen = named + rivals
    else:
        sounding = [field for field in others if field.name and sounds_predicted(field, outcome)]
        chosen = fitting or sounding or others
        if fitting and even_text and not set(sounding) & set(fitting):
            chosen = fitting + sounding  # predictions that are all text are still predictions
    if chosen and not differ(chosen):
        file.used.append(chosen[0].cells)
        return chosen[0]
    if chosen:
        raise BadInput(
            f"The columns {listed([field.title for field in chosen])} could each be the "
            f"prediction. Keep {keep}, and name it {quoted(outcome)}.",
            causes=("several prediction columns",),
        )
    raise BadInput(
        f"The file has no column of predictions. Add one named {quoted(outcome)}, "
        "as in sample_submission.csv.",
        causes=("no prediction column",),
    )


def candidates(
    file: PredictionFile, own: Collection[str] = (), taken: Collection[Field] = ()
) -> list[Field]:
    """The columns that aren't `taken`, inputs, row numbers or the like, or have an `own` name."""
    return [
        field
        for field in file.fields
        if field not in taken
        if field.name in own
        or not (_is_input(file, field) or field.is_index or _BESIDE_PREDICTION.fullmatch(field.key))
    ]


def ignored_columns(file: PredictionFile) -> list[str]:
    """A hint that names the columns which weren't read, but for inputs and row numbers."""
    titles = [
        field.title
        for field in file.fields
        if not any(field.cells is cells or field.cells.equals(cells) for cells in file.used)
        if not (_is_input(file, field) or field.is_index or field.key == "usage")
    ]
    if not (titles and file.used):
        return []
    were = "was" if len(titles) == 1 else "were"
    read = [field.title for field in file.fields if any(field.cells is own for own in file.used)]
    return [f"The predictions were read from {listed(read)}; {listed(titles)} {were} ignored."]


def _is_input(file: PredictionFile, field: Field) -> bool:
    keys = {field.key, re.sub(r"^x(?=\d)", "", field.key)}  # R reads the name 2020 as X2020
    return field.name in file.inputs or bool(keys & file.input_keys - {""})


def sounds_predicted(field: Field, outcome: str) -> bool:
    """A name such as y_hat, none at all, or the outcome's with something added."""
    like_outcome = rf"(?i)(^|[\W_]){re.escape(outcome)}([\W_\d]|$)"
    return bool(_SOUNDS_PREDICTED.search(field.name) or re.search(like_outcome, field.name))


def is_unfilled(field: Field) -> bool:
    """Whether every cell is missing."""
    return bool(matches(trimmed(field.cells), MISSING).all())


def _mostly(fits: Callable[[Cells], Bools], field: Field) -> bool:
    """Whether the column's first cells are mostly of the kind that is asked for."""
    top = trimmed(field.cells[:GLANCE])
    top = top.filter(~matches(top, MISSING))
    return not len(top) or bool(fits(top).mean() >= 0.5)
