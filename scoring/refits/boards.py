"""The board across splits: on the training rows before the reveal, and on all rows after it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scoring.arrays import Floats
from scoring.inference.boards import SAME_FIT, Board, BoardRow, own_split_board, plain_row, ranked
from scoring.inference.entries import BoardConfig, Entry
from scoring.inference.flags import Flag
from scoring.inference.ranking import win_shares
from scoring.inference.tally import Score, Tally
from scoring.refits import honesty
from scoring.refits.averaging import for_comparing
from scoring.refits.results import BySplit, RefitEntry
from scoring.wording import plural


@dataclass
class SplitsRow(BoardRow):
    split_scores: list[float | None] = field(default_factory=list)
    split_sd: float | None = None
    win_share: float | None = None  # of the splits, with ties shared
    cv: Score | None = None  # these three after the reveal
    hidden: Score | None = None
    movement: float | None = None


@dataclass(frozen=True)
class SplitsBoard:
    flags: list[Flag]
    rows: list[SplitsRow]


def splits_board(
    teams: Sequence[RefitEntry],
    references: Sequence[RefitEntry],
    config: BoardConfig,
    own_splits: bool = False,
) -> SplitsBoard:
    """Rank teams on the checked rows. With `own_splits`, set each against its baseline instead."""
    doubted = honesty.implausible(teams, references, config)
    marks = {t.key: [honesty.implausible_flag(t, config.unit)] for t in teams if t.key in doubted}
    scored = {one.key: (one.cv, one.cv.tally) for one in (*teams, *references)}
    if own_splits:
        baselines = {team.key: team.baseline.cv.tally for team in teams if team.baseline}
        board = _against_baselines(teams, scored, baselines, doubted, config)
    else:
        board = _in_order([*teams, *references], scored, doubted, config)
    rows = _rows(board, scored, marks)
    _share_wins(rows, scored, config)
    return SplitsBoard([honesty.self_reported(config.unit), *board.flags], rows)


def revealed_board(
    teams: Sequence[RefitEntry],
    references: Sequence[RefitEntry],
    config: BoardConfig,
    own_splits: bool = False,
) -> SplitsBoard:
    """Rank teams on the checked and the hidden rows, which also check each refit.

    Teams with `own_splits` have the same rows by now, unless too few splits left some unchecked.
    """
    everyone = {one.key: one for one in (*teams, *references)}
    revealed = {key: one.revealed for key, one in everyone.items() if one.revealed}
    leaks = {} if own_splits else honesty.leaks(teams, references, config)
    for team in teams if own_splits else ():
        leaks |= honesty.leaks([team], [team.baseline] if team.baseline else [], config)
    marks = {
        key: [honesty.implausible_flag(everyone[key], config.unit)]
        for key in honesty.implausible(teams, references, config)
        if key in leaks or not honesty.confirmed(everyone[key], references, config)
    }
    unranked = {*marks, *(key for key, certain in leaks.items() if certain)}
    for key, certain in leaks.items():
        scores = everyone[key].cv.tally.score, revealed[key].hidden.score
        marks.setdefault(key, []).append(honesty.leak_flag(*scores, certain, config.unit))
    scored = {key: (own, own.overall) for key, own in revealed.items()}
    if own_splits and not all(revealed[team.key].complete for team in teams):
        others = {team.key: team.baseline and team.baseline.revealed for team in teams}
        baselines = {key: other.overall for key, other in others.items() if other}
        board = _against_baselines(teams, scored, baselines, unranked, config)
    else:
        board = _in_order([*everyone.values()], scored, unranked, config)
    rows = _rows(board, scored, marks)
    if not own_splits:  # one team's first split is not another's
        _share_wins(rows, scored, config)
    for row in rows:
        row.cv, row.hidden = everyone[row.key].cv.tally.score, revealed[row.key].hidden.score
        row.movement = revealed[row.key].movement
    return SplitsBoard(board.flags, rows)


Results = Mapping[int, tuple[BySplit, Tally]]  # by key, with the tally that it is ranked by


def _entry(one: RefitEntry, scored: Results) -> Entry:
    own, tally = scored[one.key]
    return Entry(one.key, one.name, own.sketch, tally, one.refits)


def _in_order(
    everyone: Sequence[RefitEntry], scored: Results, unranked: set[int], config: BoardConfig
) -> Board:
    entries = [_entry(one, scored) for one in everyone]
    board = ranked([(e, for_comparing(e.public)) for e in entries if e.key not in unranked], config)
    for entry in sorted(entries, key=lambda entry: entry.key):
        if entry.key in unranked:
            board.rows.append(plain_row(entry, entry.public.score))
    advice = (
        "Read each team's range of ranks, not its rank. "
        f"More splits of the same {plural(config.unit)} would hardly narrow it."
    )
    return Board([replace(flag, advice=advice) for flag in board.flags], board.rows)


def _against_baselines(
    teams: Sequence[RefitEntry],
    scored: Results,
    baselines: Mapping[int, Tally],
    last: set[int],
    config: BoardConfig,
) -> Board:
    name = next((team.baseline.name for team in teams if team.baseline), None)
    pairs = [(_entry(team, scored), baselines.get(team.key)) for team in teams]
    board = own_split_board(pairs, name, replace(config, constant=None))
    kept = [flag for flag in board.flags if flag.kind == "own_splits"]
    return Board(kept, sorted(board.rows, key=lambda row: row.key in last))


def _rows(board: Board, scored: Results, marks: Mapping[int, list[Flag]]) -> list[SplitsRow]:
    rows = []
    for row in board.rows:
        own = scored[row.key][0]
        row.flags += marks.get(row.key, ())
        rows.append(SplitsRow(**vars(row), split_scores=own.split_scores, split_sd=own.split_sd))
    return rows


def _share_wins(rows: Sequence[SplitsRow], scored: Results, config: BoardConfig) -> None:
    """Among the ranked teams. Two fits of one model tie, though their last digits differ."""
    if not (rivals := [row for row in rows if row.rank]):
        return
    losses: Floats = config.metric.sign * np.array([scored[row.key][0].scores for row in rivals])
    losses = losses[:, ~np.isnan(losses).any(axis=0)]
    if losses.size:
        shares = win_shares(losses.T, SAME_FIT**2 * (rivals[0].se or 0))
        for row, share in zip(rivals, shares.tolist(), strict=True):
            row.win_share = share
