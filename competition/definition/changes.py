"""How two definitions differ, by dotted keys such as `rules.closes`."""

from collections.abc import Mapping
from copy import deepcopy
from datetime import datetime, tzinfo
from typing import Any

from competition.definition.labels import label_of
from scoring.spec.rules import in_zone

Definition = Mapping[str, Any]
Changes = dict[str, tuple[Any, Any]]  # the old and the new value of each key

SCHEDULE = ("rules.opens", "rules.closes", "rules.late_until", "rules.reveals")
ROUND_SCHEDULE = "round_schedule"  # stands for `rounds`, where only their times differ
# These change with no new split. A section's name stands for all its keys.
WORDING_AND_RULES = {
    "slug",
    "title",
    "description",
    "rules",
    "grading",
    ROUND_SCHEDULE,
    "data.known_because",
    "data.credit",
    "data.can_be_looked_up",
}


def needs_new_split(key: str) -> bool:
    return not {key, key.partition(".")[0]} & WORDING_AND_RULES


def fixed_by_submissions(key: str) -> bool:
    return needs_new_split(key) or key == "rules.feedback"


def changes_between(old: Definition, new: Definition) -> Changes:
    before, after = _by_key(old), _by_key(new)
    pairs = {key: (before.get(key), after.get(key)) for key in after | before}
    if "rounds" in pairs and _windows(old) == _windows(new):
        pairs[ROUND_SCHEDULE] = pairs.pop("rounds")
    return {key: (was, now) for key, (was, now) in pairs.items() if was != now}


def _windows(definition: Definition) -> list[tuple[Any, ...]]:
    return [(one["name"], one["after"], one["until"]) for one in definition.get("rounds", [])]


def split_changes(old: Definition, new: Definition) -> Changes:
    return {key: pair for key, pair in changes_between(old, new).items() if needs_new_split(key)}


def with_changes(definition: Definition, changes: Changes) -> dict[str, Any]:
    fields = deepcopy(dict(definition))
    for key, (_, value) in changes.items():
        section, _, name = ("rounds" if key == ROUND_SCHEDULE else key).rpartition(".")
        (fields[section] if section else fields)[name] = value
    data = fields["data"]
    given = [data.get("files"), *data["inputs"]]
    data["known_because"] = {n: why for n, why in data["known_because"].items() if n in given}
    return fields


def with_split_of(other: Definition, definition: Definition) -> dict[str, Any]:
    """The wording and rules of `definition`, and the rest of `other`."""
    fields = with_changes(definition, split_changes(definition, other))
    inputs = [definition["data"].get("files"), *definition["data"]["inputs"]]
    fields["data"]["known_because"] |= {
        name: why for name, why in other["data"]["known_because"].items() if name not in inputs
    }
    return fields


def labelled(changes: Changes, zone: tzinfo) -> Changes:
    """For the audit trail: by the form's labels, and with the schedule's texts as times."""

    def shown(key: str, value: Any) -> Any:
        return in_zone(datetime.fromisoformat(value), zone) if value and key in SCHEDULE else value

    return {label_of(k): (shown(k, old), shown(k, new)) for k, (old, new) in changes.items()}


def _by_key(definition: Definition) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in definition.items():
        if isinstance(value, dict):
            values |= {f"{name}.{key}": one for key, one in value.items()}
        else:
            values[name] = value
    return values
