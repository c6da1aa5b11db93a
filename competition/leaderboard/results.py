"""The results that the boards were last built from, kept in memory: a new score changes few."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

from competition.definition.models import Scored, Solution
from competition.submissions.models import Result
from scoring.arrays import Floats
from scoring.inference.entries import Sketched
from scoring.inference.tally import Tally

Stored = Mapping[str, Any]
TALLIES = ("public", "private", "overall", "baseline")


class Parsed(NamedTuple):
    """Those columns of a result that were read."""

    sketch: Floats
    tallies: dict[str, Tally]  # by column, without any that the split lacks

    @classmethod
    def of(cls, stored: Stored) -> Self:
        tallies = {}
        for part in filter(stored.get, TALLIES):
            score = stored.get(f"{part}_score")
            tallies[part] = Tally.from_bytes(stored[part], also=score.also if score else None)
        return cls(Scored.read_sketch(stored.get("sketch", b"")), tallies)


def read_results(solution: Solution, submissions: Iterable[Any], *fields: str) -> dict[int, Stored]:
    """By submission, as the database has them."""
    results = Result.objects.filter(solution=solution, submission__in=submissions)
    return {stored["submission"]: stored for stored in results.values("submission", *fields)}


def read_entries(
    solution: Solution, entries: Mapping[int, int], part: str
) -> tuple[dict[int, Sketched], dict[str, Sketched]]:
    """On one part of the hidden rows: each team's entry, and each reference model by its name."""

    def sketched(stored: Stored) -> Sketched:
        # Where no row is private, the final board goes by the public ones.
        tally = Tally.from_bytes(stored[part] or stored["overall"])
        return Scored.read_sketch(stored["sketch"]), tally

    fields = {"sketch", part, "overall"}
    results = read_results(solution, entries.values(), *fields)
    fits = solution.referencefits.values("reference", *fields)
    teams = {team: sketched(results[pk]) for team, pk in entries.items() if pk in results}
    return teams, {fit["reference"].name: sketched(fit) for fit in fits}


def kept_results(
    solution: Solution, submissions: Iterable[int | None], *fields: str
) -> dict[int, Parsed]:
    """By submission. Only those are read that the last call for these fields did not ask for."""
    kept, wanted = _kept(solution.split_file), set(filter(None, submissions))
    before = kept.get(fields, {})
    found = {pk: before[pk] for pk in wanted & before.keys()}
    for pk, stored in read_results(solution, wanted - found.keys(), *fields).items():
        found[pk] = Parsed.of(stored)
    kept[fields] = found  # replaced whole, so that threads need no lock
    return found


@lru_cache(maxsize=4)
def _kept(split_file: str) -> dict[tuple[str, ...], dict[int, Parsed]]:
    """A solution's results never change, and no other solution has its file's name."""
    return {}
