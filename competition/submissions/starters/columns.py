"""What the helper files need to know of a competition's tables."""

import re
from typing import Literal

from pydantic import BaseModel

from competition.definition.folds import refit_splits
from competition.definition.models import Solution
from scoring.refits.folds import split_column_beside
from scoring.targets import Target
from scoring.targets.several_files import columns_for

ColumnKind = Literal["number", "date", "category", "text", "class", "numbered class"]


class OutcomeColumns(BaseModel):
    name: str
    columns: list[str]  # of its predictions, in sample_submission.csv
    classes: list[int] | list[str]


class HandedOutColumns(BaseModel):
    id: str
    kinds: dict[str, ColumnKind]  # of train.csv's other columns, and of an id that is the time
    outcomes: list[OutcomeColumns]
    score: str  # its label
    files_column: str | None  # names each row's file
    zips: list[str]  # that hold those files
    refit_splits: int
    split_column: str  # of a refit's file


def handed_out_columns(solution: Solution) -> HandedOutColumns:
    spec, parts = solution.spec, solution.target.parts
    kinds: dict[str, ColumnKind] = {column.name: column.kind for column in solution.facts.columns}
    kinds |= {part.outcome: _kind(part) for part in parts}
    handed_out = [*spec.data.inputs, *spec.data.train_only, *spec.data.outcomes]
    as_text = None if spec.id_is_time else spec.id_column
    return HandedOutColumns(
        id=spec.id_column,
        kinds={name: kinds[name] for name in handed_out if name != as_text},
        outcomes=[
            OutcomeColumns(
                name=part.outcome,
                columns=columns_for(part) if parts[1:] else part.columns,
                classes=typed_classes(part),
            )
            for part in parts
        ],
        score=solution.metric.label,
        files_column=spec.data.files,
        zips=[name for name in solution.facts.student_files if name.endswith(".zip")],
        refit_splits=refit_splits(solution.competition),
        split_column=split_column_beside([spec.id_column, *solution.target.columns]),
    )


def typed_classes(part: Target) -> list[int] | list[str]:
    """As numbers where all are whole, since a student will write `y == 1`."""
    classes = list(part.classes)
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", label) for label in classes)
    return [int(label) for label in classes] if whole else classes


def _kind(part: Target) -> ColumnKind:
    if classes := typed_classes(part):
        return "numbered class" if isinstance(classes[0], int) else "class"
    return "text" if part.lists else "number"
