"""What a rescore does to a competition's outcomes, and to those of the rounds after it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from competition.definition.changes import Changes
from competition.definition.hidden import solution_of, split_of
from competition.definition.models import Competition, Solution
from competition.definition.row_files import divide_files
from competition.definition.source import source_of
from competition.definition.uploaded_outcomes import uploaded_for
from scoring import splits
from scoring.splits import Split, later
from scoring.splits.layout import ID, IGNORED, ROW, TRAIN, UPLOADED, USAGE
from scoring.splits.outcome_file import read_outcomes
from scoring.wording import count_of

MOST_LISTED = 200  # revised outcomes in one row of the audit trail
# With an upload each day these would pile up. The notice of a revision stays.
PLAIN_NOTICE = re.compile(
    r"Everything was scored again on [^:]*(:\d\d)?[^:]*: (an organizer uploaded [\d,]+ outcomes?"
    r"|earlier rounds have new outcomes\. Download train\.csv again)\. ?"
)


@dataclass(frozen=True)
class NewSplit:
    """The split that is to replace that of `old`, and what is said of the difference."""

    old: Solution
    split: Split
    corrected: Mapping[str, str] = field(default_factory=dict)  # outcomes, by row
    uploaded: pd.DataFrame | None = None  # as `scoring.splits.later` takes them
    zips: Mapping[str, str] = field(default_factory=dict)  # those that were written anew
    # For the class, who mustn't learn even whether a private outcome has changed.
    reason: str = ""
    alters_training: bool = False
    values: Changes = field(default_factory=dict)  # for the audit trail

    @cached_property
    def corrections(self) -> dict[str, str]:
        """All that still hold."""
        return later.not_superseded({**self.old.corrections, **self.corrected}, self.uploaded)


def with_corrections(old: Solution, split: Split, outcomes: Mapping[str, str]) -> NewSplit:
    """`outcomes` are by id. Raises BadInput unless they suit the split."""
    rows = split.frame[split.frame[ID].isin(outcomes)].drop_duplicates(ID)
    cells = rows[split.spec.data.outcomes].itertuples(index=False)
    before = (row[0] if len(row) == 1 else ", ".join(map(str, row)) for row in cells)
    return NewSplit(
        old,
        splits.corrected(split, outcomes),
        corrected={str(row): outcomes[name] for row, name in zip(rows[ROW], rows[ID], strict=True)},
        reason=f"an organizer corrected {count_of(len(outcomes), 'outcome')}",
        alters_training=bool((rows[USAGE] == TRAIN).any()),
        values={
            f"The outcome of {name}": (was, outcomes[name])
            for name, was in zip(rows[ID], before, strict=True)
        },
    )


def with_upload(old: Solution, split: Split, data: bytes, at: float) -> NewSplit:
    """`data` is a file of outcomes that came `at` this time. Raises BadInput unless it suits."""
    read = read_outcomes(data, split, at)
    new = later.with_outcomes(split, read)
    before, after = (own.frame.set_index(ROW).loc[read.index] for own in (split, new))
    known = before[before[USAGE] != IGNORED]
    again = f", {len(known):,} of them in place of earlier ones" * bool(len(known))
    return NewSplit(
        old,
        new,
        uploaded=after[[*split.spec.data.outcomes, UPLOADED]],
        reason=f"an organizer uploaded {count_of(len(after), 'outcome')}{again}",
        values=_revisions(new, known, after),
    )


def _revisions(split: Split, before: pd.DataFrame, after: pd.DataFrame) -> Changes:
    found: Changes = {}
    for part in split.target.parts:
        was = part.written(before[part.outcome]).dropna()
        now = part.written(after[part.outcome])[was.index]
        of = f" ({part.outcome})" * (len(split.target.parts) > 1)
        for row in was.index[was != now][: MOST_LISTED - len(found)]:
            found[f"The outcome of {after[ID][row]}{of}"] = str(was[row]), str(now[row])
    return found


def passed_on(earlier: NewSplit, later_round: Competition) -> NewSplit | None:
    """An earlier round's new outcomes in one that has opened, unless they change nothing there.

    It gains training rows only while the class can still learn from them.
    """
    old, uploaded = solution_of(later_round), earlier.uploaded
    zips: dict[str, str] = {}
    before = split_of(old)
    split = splits.corrected_by_row(before, earlier.corrected)
    if uploaded is not None:
        uploaded = uploaded.assign(**{UPLOADED: math.nan})  # no prediction is late for them here
        split = later.with_outcomes(split, uploaded)
        lacking = ~uploaded.index.isin(split.frame[ROW])
        if lacking.any() and later_round.state in ("scheduled", "open"):
            split, zips = _with_new_rows(later_round, split, uploaded)
        uploaded = uploaded[uploaded.index.isin(split.frame[ROW])]
    if _outcomes_of(split).equals(_outcomes_of(before)):
        return None
    return replace(
        earlier,
        old=old,
        split=split,
        uploaded=uploaded,
        zips=zips,
        reason="earlier rounds have new outcomes",
        alters_training=True,
        values={},
    )


def _with_new_rows(
    competition: Competition, split: Split, uploaded: pd.DataFrame
) -> tuple[Split, dict[str, str]]:
    table = later.filled(source_of(competition, split.spec).frame, uploaded_for(competition))
    split = later.with_training_rows(split, table, uploaded, competition.seed)
    files = divide_files(competition.table, table, split, lambda *_: None)
    return files.split, files.zips


def _outcomes_of(split: Split) -> pd.DataFrame:
    return split.frame[split.spec.data.outcomes].apply(split.target.written)
