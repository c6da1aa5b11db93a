"""An upload of outcomes, as a part of the rescore that it starts."""

import re
from functools import cached_property

import pandas as pd

from competition.definition.attachments.actions import check_corrected
from competition.definition.changes import Changes
from competition.definition.models import Competition
from competition.definition.uploaded_outcomes import keep_uploaded
from scoring.splits import Split, later
from scoring.splits.layout import ID, IGNORED, ROW, UPLOADED, USAGE
from scoring.splits.outcome_file import read_outcomes
from scoring.wording import count_of

MOST_LISTED = 200  # revised outcomes in one row of the audit trail
# With an upload each day these would pile up. The notice of a revision stays.
PLAIN_NOTICE = re.compile(
    r"Everything was scored again on [^:]*(:\d\d)?[^:]*: an organizer uploaded [\d,]+ outcomes?\. ?"
)


class OutcomeUpload:
    """Raises BadInput unless the file suits the split. `split` is that with its outcomes."""

    def __init__(self, data: bytes, split: Split, at: float) -> None:
        read = read_outcomes(data, split, at)
        self.split = later.with_outcomes(split, read)
        self.before, self.after = (
            own.frame.set_index(ROW).loc[read.index] for own in (split, self.split)
        )
        self.names = split.spec.data.outcomes

    @cached_property
    def again(self) -> pd.DataFrame:
        """The rows that had an outcome already, as they were."""
        return self.before[self.before[USAGE] != IGNORED]

    @property
    def in_words(self) -> str:
        """For the class, who mustn't learn even whether a private outcome has changed."""
        again = f", {len(self.again):,} of them in place of earlier ones" * bool(len(self.again))
        return f"an organizer uploaded {count_of(len(self.after), 'outcome')}{again}"

    def revisions(self) -> Changes:
        """For the audit trail."""
        found: Changes = {}
        for part in self.split.target.parts:
            was = part.written(self.again[part.outcome]).dropna()
            now = part.written(self.after[part.outcome])[was.index]
            of = f" ({part.outcome})" * (len(self.names) > 1)
            for row in was.index[was != now][: MOST_LISTED - len(found)]:
                found[f"The outcome of {self.after[ID][row]}{of}"] = str(was[row]), str(now[row])
        return found

    def without_its_rows(self, corrections: dict[str, str]) -> dict[str, str]:
        """It takes the place of earlier corrections."""
        return {row: text for row, text in corrections.items() if int(row) not in self.after.index}

    def keep(self, competition: Competition) -> None:
        """With the competition locked, and switched to the new solution."""
        keep_uploaded(competition, self.after[[*self.names, UPLOADED]])
        check_corrected(competition)
