"""What a leak check reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scoring.spec import Spec, validate_spec
from scoring.wording import listed, quoted


@dataclass(frozen=True)
class Fix:
    label: str
    changes: dict[str, Any]  # by dotted key of the definition; None removes the key

    def applied_to(self, spec: Spec) -> Spec:
        """The definition with this fix's changes."""
        fields = spec.model_dump()
        for key, value in self.changes.items():
            section, _, name = key.rpartition(".")
            (fields[section] if section else fields)[name] = value
        return validate_spec(fields)


@dataclass(frozen=True)
class Leak:
    kind: str
    message: str
    columns: list[str]
    fix: Fix | None = None


def quoted_names(names: Sequence[str]) -> str:
    """The first few names in quotes, as a list in a sentence."""
    return listed([*map(quoted, names)])


def without_inputs(spec: Spec, names: Sequence[str]) -> Fix | None:
    """Drop the inputs wherever the definition names them. None if no input would be left."""
    inputs = [name for name in spec.data.inputs if name not in names]
    if not inputs and not spec.data.files:
        return None
    changes: dict[str, Any] = {"data.inputs": inputs}
    reasons = {name: why for name, why in spec.data.known_because.items() if name not in names}
    if reasons != spec.data.known_because:
        changes["data.known_because"] = reasons
    references = [reference.model_dump(exclude_none=True) for reference in spec.references or ()]
    if any(name in names for reference in references for name in reference.get("inputs", ())):
        for reference in references:
            if left := [name for name in reference.pop("inputs", ()) if name not in names]:
                reference["inputs"] = left
        changes["references"] = references
    return Fix(f"Leave out {quoted_names(names)}", changes)
