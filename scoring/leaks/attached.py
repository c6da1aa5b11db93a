"""Hidden outcomes that a file beside the table would give away."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import numpy as np
import pandas as pd

from scoring.arrays import Bools, Ints
from scoring.leaks import giveaways
from scoring.leaks.attached_files import HiddenFiles
from scoring.leaks.attached_tables import Listing, contents_of
from scoring.leaks.checked_rows import CheckedRows
from scoring.leaks.earlier import MAX_COLUMNS, hidden_rows
from scoring.leaks.joins import Cells, Join, joins_between
from scoring.leaks.leak import Leak, quoted_names
from scoring.splits import Split
from scoring.splits.layout import ID, IGNORED, ROW, TEST, USAGE
from scoring.wording import count_of, quoted

OWN, OTHERS, UNCHECKED = "attached_outcomes", "attached_outcomes_of_another", "not_checked"
MAX_LEAKS = 5  # reported for one file, of each kind
MISSES = 0.05  # of those that a column with no bearing on the outcome would make
CHANCE = 1e-7  # at most, of so many right outcomes by luck


def find(
    file: IO[bytes],
    own: Split,
    others: Iterable[tuple[str | None, Split]] = (),
    name: str = "",
    row_files: Sequence[tuple[str | None, HiddenFiles]] = (),
) -> list[Leak]:
    """What the tables in `file` give away of `own`, and of `others`, each with its title.

    So do `row_files` in it: those of `own` have no title.
    Whatever may hold a table and can't be opened is reported too. Messages call it `name`.
    """
    searches = [(OWN, "", _Hidden(own))]
    searches += [(OTHERS, f" of “{title}”", _Hidden(split)) for title, split in others]
    found: dict[str, list[Leak]] = {OWN: [], OTHERS: [], UNCHECKED: []}
    listing = Listing({size for _, files in row_files for size, _ in files.names})
    for content in contents_of(file, own.spec.data.date_order, listing=listing):
        where = _inside_out(content.place, name) or "The file"
        if content.table is None:
            message = f"{where} couldn't be checked for hidden outcomes. {content.problem}"
            found[UNCHECKED].append(Leak(UNCHECKED, message, []))
            continue
        columns = {str(name): Cells.of(column) for name, column in content.table.items()}
        for kind, whose, hidden in searches:
            if gift := next(hidden.given_by(content.table, columns), None):
                found[kind].append(Leak(kind, f"{where} {gift.in_words(whose)}", gift.columns))
    for title, files in row_files:
        if copies := files.given_by(listing.files):
            kind, whose = (OWN, "") if title is None else (OTHERS, f" of “{title}”")
            message = (
                f"{name or 'The file'} holds {count_of(len(copies), 'file')} of hidden rows{whose} "
                "under names or in folders that may give their outcomes away, such as "
                f"{_inside_out(copies[0].place)}."
            )
            found[kind].insert(0, Leak(kind, message, []))
    return [leak for leaks in found.values() for leak in leaks[:MAX_LEAKS]]


def _inside_out(place: tuple[str, ...], name: str = "") -> str:
    return " in ".join(filter(None, [*map(quoted, reversed(place)), name]))


@dataclass(frozen=True)
class _Given:
    outcome: str
    rows: int
    columns: list[str]  # none if being listed at all tells the outcome
    key: tuple[str, ...] = ()

    def in_words(self, whose: str) -> str:
        how = f"in {quoted_names(self.columns)}" if self.columns else "by which rows it lists"
        joined = f" Students can join it on {quoted_names(self.key)}." if self.key else ""
        rows = count_of(self.rows, "hidden row")
        return f"gives away “{self.outcome}” for {rows}{whose}, {how}.{joined}"


class _Hidden:
    """A split's rows, ready to be compared with many tables."""

    def __init__(self, split: Split) -> None:
        self.split, self.frame = split, split.frame
        self.hidden: Bools = np.logical_or.reduce(list(hidden_rows(split).values()))
        self.training: Bools = ~self.hidden & (self.frame[USAGE].to_numpy() != IGNORED)

    @cached_property
    def inputs(self) -> dict[str, Cells]:
        """The most varied first."""
        cells = {name: Cells.of(self.frame[name]) for name in self.split.spec.data.inputs}
        return dict(sorted(cells.items(), key=lambda pair: -len(pair[1].shares)))

    @cached_property
    def keys(self) -> dict[str, Cells]:
        inputs = list(self.inputs.items())[:MAX_COLUMNS]
        return {self.split.spec.id_column: Cells.of(self.frame[ID]), **dict(inputs)}

    @cached_property
    def outcomes(self) -> dict[str, Cells]:
        return {name: Cells.of(self.frame[name]) for name in self.split.spec.data.outcomes}

    def given_by(self, table: pd.DataFrame, columns: Mapping[str, Cells]) -> Iterator[_Given]:
        """Plain copies first, since they are the surest and the cheapest to find."""
        alike = {
            outcome: [name for name, cells in columns.items() if values.overlap(cells) > 0]
            for outcome, values in self.outcomes.items()
        }
        distinct: dict[bytes, tuple[Join, Ints]] = {}
        for join in self._joins(len(table), columns):
            for outcome, names in alike.items():
                for name in (name for name in names if name not in join.columns):
                    if rows := self._copied(join, self.outcomes[outcome], columns[name]):
                        yield _Given(outcome, rows, [name], join.columns)
            if (partners := self._partners(join)).max() >= 0:
                distinct.setdefault(partners.tobytes(), (join, partners))
        if len(table) > self.frame[ROW].max():  # as the source table is, whatever its inputs
            in_order = Join(Cells.of(self.frame[ROW]), _numbered(len(table)))
            for outcome, names in alike.items():
                for name in names:
                    if rows := self._copied(in_order, self.outcomes[outcome], columns[name]):
                        yield _Given(outcome, rows, [name])
        for join, partners in distinct.values():
            yield from self._worked_out(join, partners, table, columns)

    def _joins(self, rows: int, columns: Mapping[str, Cells]) -> Iterator[Join]:
        yield from joins_between(self.keys, columns, self.hidden)
        for test in hidden_rows(self.split):  # a column in the order of test.csv needs no key
            if len(positions := self.split.test_positions(test)) == rows:
                places = pd.Series(np.arange(rows), positions).reindex(range(len(self.frame)))
                yield Join(Cells.of(places), _numbered(rows))

    def _copied(self, join: Join, outcome: Cells, column: Cells) -> int:
        """For how many hidden rows `column` has the outcome, if that is so for nearly all."""
        theirs, ours = (join.theirs + column)[column.present], join.ours + outcome
        if self._has_the_same_rows(ours, theirs, outcome):
            return int((self.hidden & outcome.present).sum())
        # What train.csv shows already is no news.
        rows = self.hidden & outcome.present & ~ours.among(ours[self.training])
        rows &= join.ours.among(join.theirs[column.present])
        right = ours[rows].among(theirs)
        if not right.any():
            return 0
        # A key that has many rows in their table has as many chances to be right.
        offered = pd.DataFrame({"key": join.theirs.hashes, "value": column.hashes})
        offered = offered[column.present].drop_duplicates()
        usual = outcome[self.hidden & outcome.present].shares
        by_key = offered.value.map(usual).groupby(offered.key).sum()
        chance = by_key.reindex(join.ours.hashes[rows]).to_numpy().clip(max=1)
        nearly_all = (~right).sum() <= MISSES * (1 - chance).sum()
        # Rows with one key and one outcome are right or wrong together.
        once = right & ~pd.Series(ours.hashes[rows]).duplicated().to_numpy()
        return int(right.sum()) if nearly_all and chance[once].prod() < CHANCE else 0

    def _has_the_same_rows(self, ours: Cells, theirs: Cells, outcome: Cells) -> bool:
        """Counts give outcomes away even where the key is too coarse to single out a row."""
        own = (self.frame[TEST].to_numpy() == 0) & outcome.present
        return len(theirs.shares) >= giveaways.MAX_LEVELS and any(
            rows.sum() == len(theirs.hashes) and ours[rows].likeness(theirs) > 1 - 1e-9
            for rows in (own, own & self.hidden)
        )

    def _partners(self, join: Join) -> Ints:
        """For each hidden row with a key that train.csv lacks, their one row with it, or -1."""
        theirs = pd.Series(np.arange(len(join.theirs.hashes)), join.theirs.hashes)
        single = theirs[~theirs.index.duplicated(keep=False)]
        partners = single.reindex(join.ours.hashes, fill_value=-1).to_numpy()
        new = self.hidden & join.ours.present & ~join.ours.among(join.ours[self.training])
        first = ~pd.Series(join.ours.hashes).duplicated().to_numpy()
        return np.where(new & first, partners, -1)

    def _worked_out(
        self, join: Join, partners: Ints, table: pd.DataFrame, columns: Mapping[str, Cells]
    ) -> Iterator[_Given]:
        """Outcomes that are recoded, rounded, in other units or in parts, as for inputs."""
        for own in self.split.by_outcome:
            outcome = own.target.outcome
            known = self.hidden & self.outcomes[outcome].present
            if len(rows := np.flatnonzero(known & (partners >= 0))) < giveaways.FEWEST_ROWS:
                rows = rows[:0]
            had = {cells.hashes[rows].tobytes() for cells in self.inputs.values()}
            new = [n for n, c in columns.items() if c.hashes[partners[rows]].tobytes() not in had]
            new = [name for name in new if name not in join.columns]
            if len(rows) and (names := _telling(own, rows, table[new].iloc[partners[rows]])):
                yield _Given(outcome, len(rows), names, join.columns)
            listed = pd.DataFrame({"listed": join.ours[known].among(join.theirs).astype(float)})
            if listed.listed.std() and _telling(own, np.flatnonzero(known), listed):
                yield _Given(outcome, int(known.sum()), [], join.columns)


def _numbered(rows: int) -> Cells:
    return Cells.of(pd.Series(np.arange(rows)))


def _telling(split: Split, rows: Ints, joined: pd.DataFrame) -> list[str]:
    """The columns of `joined`, which has a row for each of `rows`, that would leak as inputs."""
    places, training = np.arange(len(rows)), np.zeros(len(rows), bool)
    checked = CheckedRows(split.spec, joined, places, training, split.outcomes(rows), split.target)
    leaks = giveaways.find(checked.with_data(inputs=list(joined.columns)))
    return [name for leak in leaks for name in leak.columns]
