"""The public board, the final board, and the board for teams with splits of their own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scoring.inference import flags
from scoring.inference.entries import BoardConfig, Entry, FinalEntry
from scoring.inference.extremes import FAR_OFF_FLAG, implausibly_good, is_far_off
from scoring.inference.flags import Flag
from scoring.inference.ranking import paired, standings
from scoring.inference.similarity import ROUNDING, originals
from scoring.inference.tally import Also, Score, Tally
from scoring.inference.tuning.over_tuning import differing_parts, gaps
from scoring.wording import decimals_of

ONE_ROW_SHARE = 0.9
NOTABLY_WIDER = 1.2
SAME_FIT = 1e-3  # of the standard error: less than the last digit shown


@dataclass  # not frozen: making and copying thousands of frozen rows is most of a board's time
class BoardRow:
    key: int
    team: str
    reference: bool = False
    rank: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    first_share: float | None = None
    could_be_first: bool = False
    score: float | None = None
    se: float | None = None
    n: int | None = None
    also: Also = field(default_factory=dict)
    submissions: int = 0
    flags: list[Flag] = field(default_factory=list)
    public: Score | None = None
    overall: Score | None = None
    public_rank: int | None = None
    rank_change: int | None = None  # positive for a team that rose
    gap: float | None = None  # positive where the public score flattered
    gap_se: float | None = None
    baseline: float | None = None  # the reference's score on the team's own split
    versus: float | None = None  # score - baseline
    versus_se: float | None = None


@dataclass(frozen=True)
class Board:
    flags: list[Flag]
    rows: list[BoardRow]


def public_board(teams: Sequence[Entry], references: Sequence[Entry], config: BoardConfig) -> Board:
    """Rank teams by their public scores, with the reference models among them.

    Far-off entries share the last place, so that no rank depends on their digits.
    """
    everyone = (*teams, *references)
    if any(not entry.public.units for entry in everyone):
        return _without_scores(teams)
    far = {entry.key: entry for entry in everyone if is_far_off(entry.public.score.score, config)}
    board = ranked([(entry, entry.public) for entry in everyone if entry.key not in far], config)
    ahead = sum(entry.key not in far for entry in teams)
    for key in sorted(far):
        row = _far_off_row(far[key])
        if not row.reference:
            share = 0.0 if ahead else 1 / len(teams)
            row = replace(row, rank=ahead + 1, rank_low=ahead + 1, rank_high=len(teams))
            row = replace(row, first_share=share, could_be_first=not ahead)
        board.rows.append(row)
    best = _best_fitted(references)
    _mark_implausible(board.rows, [(team, best) for team in teams], config)
    return board


def final_board(
    teams: Sequence[FinalEntry], references: Sequence[FinalEntry], config: BoardConfig
) -> Board:
    """Rank final entries by their private scores, or their public ones if no row is private.

    Each row also gets its public score and rank, its gap and any `over_tuned` flag.
    """
    finals = {final.entry.key: final for final in (*teams, *references)}
    deciding = [(f.entry, f.private or f.entry.public) for f in finals.values()]
    if any(not tally.units for _, tally in deciding):
        return _without_scores([team.entry for team in teams])
    board = ranked(deciding, config)
    if any(not entry.public.units for entry, _ in deciding):  # only private outcomes have come
        for row in board.rows:
            row.overall = finals[row.key].overall.score
        return board
    board_flags = list(board.flags)
    fitted = [reference for reference in references if not reference.entry.benchmark]
    some = next(iter(finals.values()), None)
    if some and some.private is None:
        board_flags.append(flags.same_rows(some.overall.units, config.unit))
        best = _best_fitted(reference.entry for reference in references)
        _mark_implausible(board.rows, [(team.entry, best) for team in teams], config)
    differ = differing_parts(teams, fitted, config) if config.supplied_division else None
    if config.public_first:  # the test of over-tuning needs a random division
        differ = flags.private_rows_later()
    if differ:
        board_flags.append(differ)
    keys = (team.entry.key for team in teams)
    gap_of = dict(zip(keys, gaps(teams, fitted, config), strict=False))
    for row in board.rows:
        final = finals[row.key]
        row.public, row.overall = final.entry.public.score, final.overall.score
        row.public_rank = final.public_rank
        if final.public_rank and row.rank:
            row.rank_change = final.public_rank - row.rank
        if gap := gap_of.get(row.key):
            # Blocks that chance divided share any lucky spell, so it makes no gap.
            widening = final.private.widening if final.private and config.public_first else 1.0
            row.gap, row.gap_se = gap.gap, gap.se * widening
            if gap.over_tuned and not differ:
                row.flags.append(flags.over_tuned(gap.gap, gap.se, config.unit))
    return Board(board_flags, board.rows)


def own_split_board(
    teams: Sequence[tuple[Entry, Tally | None]], reference_name: str | None, config: BoardConfig
) -> Board:
    """Teams in order of their lead over the reference on their own split, with no ranks."""
    sign = config.metric.sign
    placed = []
    for entry, reference in teams:
        row, loss = _row(entry, entry.public, config), entry.public.loss
        if reference:
            loss, se = paired(entry.public, reference)
            # Two fits of one model differ in their last digits, and so does a file from its fit.
            if max(abs(loss), se) <= SAME_FIT * (reference.score.se or abs(reference.loss)):
                loss = se = 0.0
            row = replace(
                row, baseline=reference.score.score, versus=sign * loss + 0.0, versus_se=se
            )
        if far := is_far_off(entry.public.score.score, config):
            row, loss = replace(row, flags=_far_off_row(entry).flags), 0.0
        placed.append(((far, reference is None, loss, entry.key), row))
    rows = [row for _, row in sorted(placed, key=lambda item: item[0])]
    _mark_implausible(rows, teams, config)
    return Board([flags.own_splits(reference_name), flags.same_rows(None, config.unit)], rows)


def as_feedback(board: Board, config: BoardConfig) -> Board:
    """A public or own-split board as students may see it before the reveal."""
    if config.feedback == "blind":
        return _by_name(
            BoardRow(r.key, r.team, submissions=r.submissions) for r in board.rows if r.key > 0
        )
    return Board(board.flags, [_rounded(row, config) for row in board.rows])


def _best_fitted(references: Iterable[Entry]) -> Tally | None:
    fitted = (reference.public for reference in references if not reference.benchmark)
    return min(fitted, key=lambda tally: tally.loss, default=None)


def _without_scores(teams: Sequence[Entry]) -> Board:
    """While none of a board's rows has an outcome."""
    return _by_name(BoardRow(team.key, team.name, submissions=team.submissions) for team in teams)


def _by_name(rows: Iterable[BoardRow]) -> Board:
    return Board([], sorted(rows, key=lambda row: (row.team.casefold(), row.key)))


def _rounded(row: BoardRow, config: BoardConfig) -> BoardRow:
    if FAR_OFF_FLAG in row.flags:
        baseline = row.baseline and round(row.baseline, decimals_of(row.baseline))
        return replace(
            row, score=None, se=None, also={}, baseline=baseline, versus=None, versus_se=None
        )
    exact = Score(row.score or 0.0, row.se or 0.0, row.n or 0)
    # A perfect score sets no digits of its own.
    decimals = (exact if exact.score or exact.se else Score(row.baseline or 0.0, 0.0, 0)).decimals

    shown = dict(vars(row))
    for name in ("score", "se", "baseline", "versus", "versus_se"):
        if shown[name] is not None:
            shown[name] = round(shown[name], decimals) + 0.0
    shown["first_share"] = row.first_share and round(row.first_share, 3)
    shown["also"] = also_as_feedback(row.also, config)
    return BoardRow(**shown)


def _mark_implausible(
    rows: Sequence[BoardRow], teams: Sequence[tuple[Entry, Tally | None]], config: BoardConfig
) -> None:
    """`teams` pairs each with the reference model that it is set against."""
    found = implausibly_good([(team.public, reference) for team, reference in teams], config)
    marks = {team.key: flag for (team, _), flag in zip(teams, found, strict=True) if flag}
    for row in rows:
        if row.key in marks:
            row.flags.append(marks[row.key])


def plain_row(entry: Entry, score: Score, row_flags: Sequence[Flag] = ()) -> BoardRow:
    """An entry's row with no rank. Any flag of its team comes before these."""
    own = [entry.risk, *row_flags] if entry.risk else [*row_flags]
    return BoardRow(
        entry.key,
        entry.name,
        entry.key < 0,
        submissions=entry.submissions,
        flags=own,
        **vars(score),
    )


def _far_off_row(entry: Entry) -> BoardRow:
    """It has no `one_row` flag, which would tell of its digits."""
    return plain_row(entry, entry.public.score, [FAR_OFF_FLAG])


def _row(entry: Entry, tally: Tally, config: BoardConfig) -> BoardRow:
    row = plain_row(entry, tally.score)
    if tally.top_share > ONE_ROW_SHARE and tally.units > 1:
        row.flags.append(flags.one_row(tally.top_share, tally.units, config.unit))
    return row


def ranked(scored: Sequence[tuple[Entry, Tally]], config: BoardConfig) -> Board:
    """Entries in the order of these tallies, with the teams' ranks and ranges of ranks."""
    ordered = sorted(scored, key=lambda item: (item[1].loss, item[0].key))
    placed = [
        ((tally.loss, place), _row(entry, tally, config))
        for place, (entry, tally) in enumerate(ordered)
    ]
    places = [place for place, (entry, _) in enumerate(ordered) if entry.key > 0]
    if places:
        tallies = [ordered[place][1] for place in places]
        matches = originals([ordered[place][0].sketch for place in places], tallies, ROUNDING)
        distinct, groups, copies = np.unique(matches, return_inverse=True, return_counts=True)
        found = standings([tallies[original] for original in distinct], copies, config.seed)
        for place, original, group in zip(places, matches.tolist(), groups.tolist(), strict=True):
            row = placed[place][1]
            row.rank, row.rank_low, row.rank_high, row.first_share = found[group]
            row.could_be_first = row.rank_low == 1
            # Teams that share a rank stand together.
            placed[place] = ((tallies[original].loss, places[original]), row)
    rows = [row for _, row in sorted(placed, key=lambda item: item[0])]
    units = ordered[0][1].units if ordered else 0
    board_flags = [flags.one_unit(config.unit)] if units == 1 else []
    if ordered and (widening := ordered[0][1].widening) >= NOTABLY_WIDER:
        board_flags.append(flags.errors_persist(widening))
    if (contenders := sum(row.could_be_first for row in rows)) > 1:
        board_flags.insert(0, flags.split_variance(contenders, units, config.unit))
    return Board(board_flags, rows)


def also_as_feedback(also: Also, config: BoardConfig) -> Also:
    """The scores beside the ranked one, as students may see them before the reveal.

    Each is rounded by its own standard error, and left out if it is far off by its own constant.
    One wild prediction can leave an absolute error plausible, yet spell an outcome when squared.
    """
    shown: Also = {}
    for name, estimate in also.items():
        metric, constant = config.also[name]
        if not is_far_off(estimate["score"], replace(config, metric=metric, constant=constant)):
            rounded = Score(estimate["score"], estimate["se"], 0).rounded()
            shown[name] = {"score": rounded.score, "se": rounded.se}
    return shown
