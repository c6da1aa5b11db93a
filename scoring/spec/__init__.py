"""A competition's definition. The web form and competition.toml both come down to `Spec`."""

from scoring.spec.data import Unit
from scoring.spec.definition import Spec, validate_score, validate_spec
from scoring.spec.reading import Reading
from scoring.spec.references import Reference
from scoring.spec.rules import Rules, schedule_problems
from scoring.spec.score import Scoring, outcome_problems
from scoring.spec.section import Cell, Where
from scoring.spec.split import SplitDesign
from scoring.spec.toml import MAX_SPEC_BYTES, read_spec, read_toml, write_spec

__all__ = [
    "MAX_SPEC_BYTES",
    "Cell",
    "Reading",
    "Reference",
    "Rules",
    "Scoring",
    "Spec",
    "SplitDesign",
    "Unit",
    "Where",
    "outcome_problems",
    "read_spec",
    "read_toml",
    "schedule_problems",
    "validate_score",
    "validate_spec",
    "write_spec",
]
