"""What the class may know of a split. It is stored, so that pages needn't read the split."""

from typing import Literal, Self

from competition.core.shapes import Shape
from scoring.preview.columns import Column, describe_columns
from scoring.splits import Sizes, Split, later

Side = Literal["public", "private", "hidden"]


class Facts(Shape):
    sizes: Sizes
    unit: str
    classes: list[str]
    student_files: list[str]
    prediction_columns: list[str]
    upload_bytes: int
    columns: list[Column]
    classes_by_outcome: dict[str, list[str]] = {}  # with several, in place of `classes`
    periods: tuple[str, str] | None = None  # public and private, where the public one comes first
    scored: Sizes | None = None  # with split.outcomes_later: of the rows that have an outcome
    uploads: list[tuple[float, int]] = []  # when outcomes first came, and of how many rows
    added_rows: int = 0  # of a round's training rows, those that came after it had opened

    @classmethod
    def of(cls, split: Split, upload_bytes: int) -> Self:
        shown = [*split.spec.data.inputs, *split.spec.data.train_only]
        return cls(
            sizes=split.sizes,
            unit=split.unit_name,
            periods=split.periods,
            scored=split.scored_sizes if split.spec.split.outcomes_later else None,
            uploads=later.uploads_in(split),
            added_rows=int(split.added.sum()),
            classes=list(split.target.classes),
            classes_by_outcome={
                part.outcome: list(part.classes)
                for part in split.target.parts
                if part is not split.target
            },
            student_files=split.student_files,
            prediction_columns=split.target.columns,
            upload_bytes=upload_bytes,
            columns=describe_columns(split.training[shown]),
        )

    @property
    def scored_sizes(self) -> Sizes:
        return self.scored or self.sizes

    def rows_of(self, side: Side) -> tuple[int, int]:
        """How many rows have no outcome, and how many there are. With no private rows, the
        public ones decide."""
        names = ["public", "private"] if side == "hidden" else [side]
        if not self.sizes.private.rows:
            names = ["public"]
        known, rows = (
            sum(getattr(sizes, name).rows for name in names)
            for sizes in (self.scored_sizes, self.sizes)
        )
        return rows - known, rows

    def waits_for(self, side: Side) -> bool:
        """Whether none of those rows has an outcome. Their tallies are then empty."""
        missing, rows = self.rows_of(side)
        return missing == rows

    @property
    def missing_outcomes(self) -> int:
        return self.rows_of("hidden")[0]

    @property
    def has_no_results(self) -> bool:
        return self.waits_for("private")
