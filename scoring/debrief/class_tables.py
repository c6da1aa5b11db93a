"""What the debrief keeps of each entry that predicts classes."""

from contextlib import suppress
from dataclasses import dataclass, field

from scoring.arrays import Values
from scoring.debrief.calibration import CalibrationBin, calibration_curves
from scoring.debrief.confusion import Confusion, confusion_matrices
from scoring.errors import BadInput
from scoring.inference.tally import Part
from scoring.targets import Target


@dataclass
class ClassTables:
    """By an entry's key on the board."""

    confusion: dict[int, Confusion] = field(default_factory=dict)
    calibration: dict[int, list[CalibrationBin]] = field(default_factory=dict)


@dataclass
class ClassDetails:
    whole: ClassTables = field(default_factory=ClassTables)
    discreet: ClassTables = field(default_factory=ClassTables)  # while the outcomes stay hidden

    def add(self, key: int, target: Target, part: Part, predicted: Values) -> None:
        """Whichever tables an entry's predictions allow. Decision values allow none."""
        with suppress(BadInput):
            if as_labels := target.to_labels:
                labels = as_labels(predicted[part.rows])
                self.whole.confusion[key], pooled = confusion_matrices(part, labels, target.classes)
                if pooled:
                    self.discreet.confusion[key] = pooled
            if as_chances := target.to_chances:
                curves = calibration_curves(part, as_chances(predicted[part.rows]))
                for tables, curve in zip((self.whole, self.discreet), curves, strict=True):
                    if curve:
                        tables.calibration[key] = curve
