"""Building the boards from stored results, and keeping them as snapshots for pages to read."""

import gc
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, Max, Q

from competition.definition.facts import Side
from competition.definition.folds import refit_splits
from competition.definition.hidden import config_of, solution_of
from competition.definition.models import Competition, Solution
from competition.leaderboard.content import Standings
from competition.leaderboard.models import SPLITS_KINDS, Contender, Snapshot, Summary, TeamSummary
from competition.leaderboard.overall import overall_standings, pooled_rounds
from competition.leaderboard.results import Parsed, kept_results, read_results
from competition.leaderboard.splits import splits_standings
from competition.refits.models import RefitResult
from competition.submissions.final_entries import best_on_private
from competition.submissions.models import Submission
from competition.submissions.reviews import review_teams
from competition.submissions.scorer import baseline_reference
from competition.submissions.teams import name_of, student_places
from scoring.arrays import Floats
from scoring.inference import boards, flags
from scoring.inference.boards import Board
from scoring.inference.entries import Entry, FinalEntry
from scoring.inference.notices import Notice, notices
from scoring.inference.tally import Tally
from scoring.inference.tuning.history import early_look
from scoring.inference.tuning.over_tuning import Pair, chosen_losses

PUBLIC_FIELDS = ("sketch", "public", "public_score")
PRIVATE_FIELDS = ("private", "private_score", "overall", "overall_score")
SIDES = ("public", "private")
CHOICES = ("choices", "chosen")


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A board is thousands of objects with no cycle, which the collector would keep walking."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collecting()
def build_standings(solution: Solution, *, final: bool = True, start_splits: bool = False) -> None:
    """The board across splits is kept from the first refit on, or from `start_splits`."""
    # The version is read before the results, so a change meanwhile leaves these snapshots stale.
    waiting = Q(submissions__in=Submission.objects.ranked().filter(status="queued"))
    competition = (
        Competition.objects.select_related("course")
        .annotate(waiting=Count("submissions", filter=waiting), late=Max("submissions__days_late"))
        .annotate(
            has_splits=Exists(RefitResult.objects.filter(solution=solution))
            | Exists(solution.snapshots.filter(kind__in=SPLITS_KINDS))
        )
        .get(pk=solution.competition_id)
    )
    solution.competition = competition
    keep = partial(
        _keep,
        solution,
        version=competition.version,
        settled=competition.received - competition.waiting,
    )
    if competition.has_rounds:
        for one in pooled_rounds(competition):
            finals = Snapshot.objects.filter(solution=one.solution_id, kind=Snapshot.Kind.FINAL)
            if not finals.filter(version__gte=one.version).exists():
                build_standings(solution_of(one))
        keep(Snapshot.Kind.FINAL, overall_standings(solution))
        return
    everyone = all_teams(solution)
    teams = [team for team in everyone if team.summary.looks]
    members = {team.key: team.members for team in teams}

    public = _public_board(solution, teams, {team.key: team.summary.best for team in teams})
    shown = _without_withheld(solution, teams, public)
    late = _days_late(teams) if competition.late else {}
    feedback = boards.as_feedback(_with_late(shown, late), config_of(solution))
    feedback, whole = (
        _with_missing(board, solution, "public") for board in (feedback, _with_late(public, late))
    )
    with transaction.atomic():
        keep(Snapshot.Kind.FEEDBACK, Standings(**vars(feedback)))
        keep(Snapshot.Kind.PUBLIC, Standings(**vars(whole), members=members))
    if not final:
        return
    if (competition.has_splits or start_splits) and (splits := refit_splits(competition)):
        keep(SPLITS_KINDS[competition.revealed], splits_standings(solution, splits, everyone))
        if not competition.has_splits:  # a worker may be building a later version without it
            competition.touch()
    entries = {team.key: team.summary.entry for team in teams}
    notices: list[Notice] = []
    if competition.per_team:
        board = _public_board(solution, teams, entries)
    else:
        board, notices = _final_board(solution, teams, public)
    board, places = _with_late(board, late), competition.rules.final_entries
    board = _with_missing(board, solution, "private")
    if places > 1:
        board = replace(board, flags=[*board.flags, flags.best_of_entries(places)])
    standings = Standings(**vars(board), members=members, notices=notices, entries=entries)
    keep(Snapshot.Kind.FINAL, standings)


def all_teams(solution: Solution) -> list[Contender]:
    """Reads again only the histories that changed since they were last summed up."""
    places = student_places(solution.competition).order_by("team", "membership")
    teams, aliases, names = {}, defaultdict(list), defaultdict(list)
    for key, own_name, revision, chosen, alias, name in places.values_list(
        "team",
        "team__name",
        "team__revision",
        "team__chosen",
        "membership__alias",
        "membership__user__name",
    ):
        teams[key] = (own_name, revision, chosen)
        aliases[key].append(alias)
        names[key].append(name)
    stored = solution.summaries.values_list("team", *Summary._fields)
    summaries = {row[0]: Summary(*row[1:]) for row in stored}
    stale = [
        key for key in teams if key not in summaries or summaries[key].revision != teams[key][1]
    ]
    for start in range(0, len(stale), 100):  # in batches, to bound the histories held at once
        batch = {key: teams[key][1:] for key in stale[start : start + 100]}
        summaries |= _summarize(solution, batch)
    return [
        Contender(key, name_of(teams[key][0], aliases[key]), names[key], summaries[key])
        for key in teams
    ]


def _summarize(
    solution: Solution, teams: Mapping[int, tuple[int, list[int]]]
) -> dict[int, Summary]:
    by_day = review_teams(solution, {key: chosen for key, (_, chosen) in teams.items()})
    reviews, summaries = {key: days[0] for key, days in by_day.items()}, {}
    finals = {key: review.final_entries for key, review in reviews.items()}
    entries = best_on_private(solution, finals)  # which only the final board uses
    for key, (revision, _) in teams.items():
        summary = summaries[key] = TeamSummary(team_id=key, solution=solution, revision=revision)
        if review := reviews.get(key):
            summary.best, summary.entry = review.history.best, entries[key]
            summary.final_entries = finals[key]
            summary.first = review.looks[0] if review.looks[0] != summary.entry else None
            summary.early = early_look(review.looks, summary.entry)
            summary.choices = review.history.choices(summary.entry)
            summary.looks = review.history.looks
            summary.risk = review.history.risk
    TeamSummary.objects.bulk_create(
        summaries.values(),
        update_conflicts=True,
        unique_fields=["solution", "team"],
        update_fields=[*Summary._fields, *CHOICES],
    )
    return {key: Summary(*attrgetter(*Summary._fields)(own)) for key, own in summaries.items()}


def _public_board(solution: Solution, teams: list[Contender], shown: dict[int, Any]) -> Board:
    """`shown` names a submission for each team. This reads no private row."""
    config = config_of(solution)
    stored = kept_results(solution, shown.values(), *PUBLIC_FIELDS, "baseline")
    entries = [_entry(team, stored[shown[team.key]]) for team in teams]
    if solution.competition.per_team:
        baselines = (stored[shown[team.key]].tallies.get("baseline") for team in teams)
        reference = baseline_reference(solution)
        pairs = list(zip(entries, baselines, strict=True))
        return boards.own_split_board(pairs, reference.name if reference else None, config)
    references = [entry for entry, _ in _references(solution, *PUBLIC_FIELDS)]
    return boards.public_board(entries, references, config)


def _days_late(teams: list[Contender]) -> dict[int, int]:
    """Of each team that sent nothing on time."""
    best = Submission.objects.filter(pk__in=[team.summary.best for team in teams], days_late__gt=0)
    days = dict(best.values_list("pk", "days_late"))
    return {team.key: days[team.summary.best] for team in teams if team.summary.best in days}


def _with_late(board: Board, days: Mapping[int, int]) -> Board:
    rows = [
        replace(row, flags=[*row.flags, flags.late(days[row.key])]) if row.key in days else row
        for row in board.rows
    ]
    return replace(board, rows=rows)


def _with_missing(board: Board, solution: Solution, side: Side) -> Board:
    missing, rows = solution.facts.rows_of(side)
    side = side if solution.facts.sizes.private.rows else "hidden"
    found = [flags.outcomes_missing(missing, rows, side)] if missing else []
    return replace(board, flags=[*found, *board.flags])


def _without_withheld(solution: Solution, teams: list[Contender], public: Board) -> Board:
    """Under a ladder, a team whose shown scores were all excluded has none to put on the board."""
    if solution.competition.rules.feedback != "ladder":
        return public
    best = Submission.objects.filter(pk__in=[team.summary.best or 0 for team in teams])
    withheld = set(best.filter(withheld=True).values_list("pk", flat=True))
    if not withheld:
        return public
    rest = [team for team in teams if team.summary.best not in withheld]
    return _public_board(solution, rest, {team.key: team.summary.best for team in rest})


def _final_board(
    solution: Solution, teams: list[Contender], public: Board
) -> tuple[Board, list[Notice]]:
    config, ranks = config_of(solution), {row.key: row.rank for row in public.rows}
    entries = [team.summary.entry for team in teams]
    stored = kept_results(solution, entries, *PUBLIC_FIELDS, *PRIVATE_FIELDS)
    starts = [pk for team in teams for pk in (team.summary.first, team.summary.early)]
    pairs = _pairs(kept_results(solution, starts, *SIDES))
    chosen, finals = _chosen(solution), []
    for team in teams:
        own = stored[team.summary.entry]
        finals.append(
            FinalEntry(
                _entry(team, own),
                own.tallies.get("private"),
                own.tallies["overall"],
                first=pairs.get(team.summary.first or 0),
                early=pairs.get(team.summary.early or 0),
                public_rank=ranks[team.key],
                chosen=chosen.get(team.key),
            )
        )
    references = [
        FinalEntry(entry, tallies.get("private"), tallies["overall"])
        for entry, tallies in _references(solution, *PUBLIC_FIELDS, *PRIVATE_FIELDS)
    ]
    return boards.final_board(finals, references, config), notices(finals, references, config)


def _chosen(solution: Solution) -> dict[int, Floats]:
    """Each team's `chosen_losses`. Its private history is read once for each revision."""
    if solution.facts.has_no_results:
        return {}
    choosers, config = solution.summaries.exclude(choices=[]), config_of(solution)
    for team, revision, choices in choosers.filter(chosen=None).values_list(
        "team", "revision", "choices"
    ):
        looks = read_results(solution, {pk for choice in choices for pk in choice[:2]}, *SIDES)
        pairs = _pairs({pk: Parsed.of(stored) for pk, stored in looks.items()})
        losses = chosen_losses(choices, pairs, config)
        data = b"" if losses is None else losses.astype("<f2").tobytes()
        choosers.filter(team=team, revision=revision).update(chosen=data)
    stored = choosers.values_list("team", "chosen")
    return {team: np.frombuffer(data, "<f2").astype(float) for team, data in stored if data}


def _entry(team: Contender, result: Parsed) -> Entry:
    public, summary = result.tallies["public"], team.summary
    return Entry(team.key, team.name, result.sketch, public, summary.looks, summary.risk)


def _references(solution: Solution, *fields: str) -> Iterator[tuple[Entry, dict[str, Tally]]]:
    for fit in solution.referencefits.only("solution", "position", "reference", *fields):
        sketch, own = Parsed.of(vars(fit))
        yield Entry(fit.key, fit.name, sketch, own["public"], benchmark=fit.is_benchmark), own


def _pairs(results: Mapping[int, Parsed]) -> dict[int, Pair]:
    """There are none where no row is private."""
    each = ((pk, result.tallies) for pk, result in results.items())
    return {pk: (own["public"], own["private"]) for pk, own in each if "private" in own}


def _keep(
    solution: Solution, kind: str, standings: Standings, *, version: int, settled: int
) -> None:
    """Unless another worker has kept a newer one."""
    content = standings.model_dump_json()
    digest = hashlib.sha256(content.encode()).hexdigest()
    fields = {"version": version, "settled": settled, "digest": digest, "content": content}
    older = Snapshot.objects.filter(solution=solution, kind=kind, version__lte=version)
    if not older.update(**fields):
        snapshot = Snapshot(solution=solution, kind=kind, **fields)
        Snapshot.objects.bulk_create([snapshot], ignore_conflicts=True)
