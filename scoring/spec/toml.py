"""Reading and writing competition.toml."""

import tomllib
from typing import Any

import tomli_w

from scoring.errors import BadInput
from scoring.spec.definition import Spec, validate_spec

MAX_SPEC_BYTES = 2_000_000


def read_spec(data: bytes, replacing: Spec | None = None) -> Spec:
    """A definition from the bytes of competition.toml. Raises BadInput if it can't be used.

    A split by time keeps the `public_rows` of the one that it is `replacing`, unless it says.
    """
    fields = read_toml(data)
    if replacing:  # rules are mostly set on a page, and a file that has none must not wipe them
        fields.setdefault("grading", replacing.grading)
    if replacing and isinstance(split := fields.get("split"), dict) and split.get("kind") == "time":
        split.setdefault("public_rows", replacing.split.public_rows)
    return validate_spec(fields)


def read_toml(data: bytes) -> dict[str, Any]:
    """The keys and values of competition.toml, unchecked. Raises BadInput if it isn't TOML."""
    if len(data) > MAX_SPEC_BYTES:
        raise BadInput(f"The definition is larger than {MAX_SPEC_BYTES // 10**6} MB.")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput("The definition is not UTF-8 text, which TOML must be.") from None
    except RecursionError:
        raise BadInput("The definition is nested too deeply.") from None
    except ValueError as error:
        raise BadInput(f"The definition is not valid TOML: {error}.") from None


def write_spec(spec: Spec) -> str:
    """The text of competition.toml for a definition, without the seed."""
    fields = spec.model_dump(exclude_none=True, exclude={"split": {"seed"}, "reading": True})
    if spec.split.after is not None or spec.split.last or spec.rounds:
        del fields["split"]["hidden"]
    if not spec.rounds:
        del fields["rounds"]
    if not spec.grading:
        del fields["grading"]
    if corrections := spec.reading.model_dump(exclude_defaults=True):
        fields["reading"] = corrections
    return tomli_w.dumps(fields)
