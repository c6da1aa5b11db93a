"""A refit's file: the split's number, the id and the prediction. No hidden outcome is read."""

import re

import numpy as np
import pyarrow as pa

from scoring.arrays import Bools, Ints
from scoring.errors import BadInput
from scoring.predictions import Expected, Predictions, limits_for
from scoring.predictions.fields import Field
from scoring.predictions.layout import fields_of, find_ids
from scoring.predictions.problems import Problems
from scoring.predictions.reading import likely_slips, read_values
from scoring.refits.folds import CHECK, Folds
from scoring.spec.rules import MAX_REFITS
from scoring.splits.layout import ID, IGNORED
from scoring.tables.cells import Cells, distinct
from scoring.tables.grid import Options, name_key
from scoring.tables.opening import read_grid
from scoring.wording import SHOWN, count_of, listed, quoted

_NUMBER = re.compile(r"(?i)\s*(?:(?:split|fold)[\s_.]*)?(\d{1,6})(?:[.,]0*)?\s*")


class RefitReader:
    """Built once for a set of folds, and then shared by threads."""

    def __init__(self, folds: Folds) -> None:
        split = folds.split
        training, test = split.training_positions, split.test_positions()
        self._folds, self._column, self._training = folds, folds.split_column, len(training)
        self._expected = Expected(
            pa.array(split.frame[ID].iloc[np.concatenate([training, test])]),
            split.target,
            id_column=split.spec.id_column,
            inputs=split.spec.data.inputs,
        )
        # By split and id, the place among a refit's predictions. The last column is no id's.
        self._places = np.full((folds.count, len(training) + len(test) + 1), -1, np.int32)
        self._places[:, : len(training)][folds.roles == CHECK] = np.arange(folds.checks)
        later = folds.checks + np.arange(folds.count * len(test))
        self._places[:, len(training) : -1] = later.reshape(folds.count, -1)
        wanted = np.tile(split.sides.to_numpy()[test] != IGNORED, folds.count)
        self._required = np.concatenate([np.ones(folds.checks, np.bool_), wanted])
        further = max(len(split.target.classes), len(split.target.columns) - 1) + 1
        self.limits = limits_for(len(self._required), len(split.spec.data.inputs), further)
        self._earlier_limits = limits_for(
            MAX_REFITS * len(self._places[0]), len(split.spec.data.inputs), further
        )

    def read(self, data: bytes, *, accepted: bool = False) -> Predictions:
        """Read and align a refit's predictions. Raises BadInput with all the file's problems.

        A file that was `accepted` before may have further splits, or values outside its metric's
        domain.
        """
        expected, problems = self._expected, Problems()
        names = {name_key(expected.id_column), name_key(self._column)} - {""}
        grid = read_grid(
            data, Options(self._earlier_limits if accepted else self.limits, names=names)
        )
        fields = fields_of(grid, expected)
        fields.remove(numbered := self._split_field(fields))
        fields.remove(ids := self._id_field(fields))
        problems.ids = ids.cells
        splits = self._split_numbers(numbered.cells, problems, accepted)
        rows = expected.index.find(ids.cells)
        used = splits >= 0
        places = self._places.take(
            np.where(used, splits * self._places.shape[1] + rows, -1)
        ).astype(np.intp)
        self._check_rows(problems, splits, rows, places)
        excused = ~self._required.take(places) | (places < 0)
        with problems.gathered():
            given, hints = read_values(fields, grid, expected, excused, problems, accepted)
        problems.raise_any()
        values = np.full(
            (len(self._required), *given.shape[1:]), expected.format.filler, given.dtype
        )
        kept = slice(None) if used.all() else used
        values[places[kept]] = given[kept]
        return Predictions(values, [*likely_slips(values[: self._folds.checks], expected), *hints])

    def _split_field(self, fields: list[Field]) -> Field:
        others = {name_key(self._expected.id_column), *map(name_key, self._expected.format.columns)}
        for key in (name_key(self._column), *sorted({"fold", "splits"} - others)):
            if named := [field for field in fields if field.key == key]:
                return named[0]
        if any(field.key == "split1" for field in fields):
            raise self._wrong_columns("has a column for each split, as folds.csv does")
        raise self._wrong_columns(
            f"has no column {quoted(self._column)}, so it may be an ordinary submission"
        )

    def _id_field(self, fields: list[Field]) -> Field:
        try:
            return find_ids(fields, self._expected)
        except BadInput as error:
            if error.causes != ["no ids"]:  # whose advice is for an ordinary submission
                raise
            raise self._wrong_columns("has no column of ids", "no ids") from None

    def _wrong_columns(self, fault: str, cause: str = "no splits") -> BadInput:
        names = [self._column, self._expected.id_column, *self._expected.format.columns]
        return BadInput(
            f"The file {fault}. A refit has the columns {listed([*map(quoted, names)])}: for each "
            "split in folds.csv, a row for each of its check rows and each row of test.csv.",
            causes=(cause,),
        )

    def _split_numbers(self, cells: Cells, problems: Problems, accepted: bool) -> Ints:
        """From 0, or -1 where a cell names no split."""
        count = self._folds.count
        spellings, rows = distinct(cells)
        found = np.full(len(spellings), -1)
        for place, text in enumerate(spellings[: 10 * MAX_REFITS].to_pylist()):
            found[place] = int(match[1]) if (match := _NUMBER.fullmatch(text)) else -1
        # Python counts from 0. If that isn't what the file does, its check rows won't match.
        first = int(0 not in found or (count in found and not accepted))
        numbers = np.where((found >= first) & (found < first + count), found - first, -1)
        splits: Ints = numbers.take(rows)
        if not accepted:
            advice = f"Number the splits as in folds.csv, which has {count_of(count, 'split')}."
            problems.add_rows("unknown splits", splits < 0, cells, "an unknown split", advice)
        return splits

    def _check_rows(self, problems: Problems, splits: Ints, rows: Ints, places: Ints) -> None:
        """Report what is missing, repeated or not asked for."""
        counts = np.bincount(places + 1, minlength=len(self._required) + 1)[1:]
        stray = (places < 0) & (splits >= 0)
        if (counts == 1).all() and not stray.any():
            return
        absent = np.bincount(splits + 1, minlength=self._folds.count + 1)[1:] == 0
        if absent.any():
            numbers = [str(number + 1) for number in np.flatnonzero(absent)]
            problems.add(
                "missing splits",
                f"The file lacks {len(numbers)} of the {count_of(len(absent), 'split')} "
                f"({listed(numbers)}). Fit your method on each split in "
                "folds.csv, and put all the predictions in one file.",
            )
        missing = np.append((counts == 0) & self._required, False)[self._places] & ~absent[:, None]
        of_training = np.arange(self._places.shape[1]) < self._training
        unasked = np.zeros_like(missing)
        unasked[splits[stray & (rows >= 0)], rows[stray & (rows >= 0)]] = True
        for cause, which, fault, advice in (
            (
                "missing ids",
                missing & of_training,
                "lacks {} for check rows",
                "Predict the rows that each split's column of folds.csv marks “check”.",
            ),
            (
                "missing ids",
                missing & ~of_training,
                "lacks {} for test.csv",
                "Each split's fit must predict every row of test.csv too.",
            ),
            (
                "fit rows",
                unasked,
                "has {} for training rows that their split doesn't check",
                "Fit on the rows that folds.csv marks “fit”, and predict those marked “check”.",
            ),
            (
                "repeated ids",
                np.append(counts > 1, False)[self._places],
                "repeats {}",
                "Give each id one row in each split.",
            ),
        ):
            if which.any():
                problems.add(cause, f"The file {fault.format(self._some(which))}. {advice}")
        if problems.ids is not None and (unknown := stray & (rows < 0)).any():
            strangers = problems.ids.filter(unknown).unique()
            examples = [quoted(text.strip()) for text in strangers[:SHOWN].to_pylist()]
            problems.add(
                "unknown ids",
                f"The file has {count_of(len(strangers), 'id')} "
                f"({listed(examples, total=len(strangers))}) in neither folds.csv nor test.csv. "
                f"Copy the column {quoted(self._expected.id_column)} as it is.",
            )

    def _some(self, which: Bools) -> str:
        """`which` is by split and id."""
        splits, rows = np.nonzero(which)
        examples = [
            f"{quoted(self._expected.ids[row].as_py())} in split {number + 1}"
            for number, row in zip(splits[:SHOWN].tolist(), rows[:SHOWN].tolist(), strict=True)
        ]
        return f"{count_of(len(rows), 'prediction')} ({listed(examples, total=len(rows))})"
