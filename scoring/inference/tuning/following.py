"""Whether a team follows the board: it keeps just the changes that the public score liked.

A team that judges its changes in any other way often disagrees with the board about the small ones,
because on those the board is mostly noise. This reads public rows and predictions alone.
"""

import numpy as np
from scipy.special import chdtri, stdtr

from scoring.arrays import Bools, Floats
from scoring.inference import flags
from scoring.inference.flags import Flag
from scoring.inference.tuning.changes import FEWEST, PredictionChanges

CLEAR = 3.0  # standard errors; about a larger gain or loss, everyone agrees with the board
SLIPS = np.array([0.001, 0.05, 0.1, 0.15])  # how often a follower may go against the board
RECENT = 30  # changes that are also judged apart, lest earlier honest work cover for them
TIED_BAR = 0.5  # gains of a few whole rows agree with a team by luck more often
LADDER_SHARE = 0.25
LADDER_AGREES = 0.95
LADDER_GAIN = 2.0  # standard errors
FEWEST_PROBES = 8
BLEND_LEVEL = 0.001
SPREAD_LEVEL = 0.005


def gains_in_se(new: Floats, old: Floats, sizes: Floats) -> Floats:
    """For each row of losses by block, the paired mean of `old - new` over its standard error.

    It is 0 where the two are the same but for rounding, or where there is only one block.
    """
    gains, blocks = old - new, len(sizes)
    totals = gains.sum(axis=1)
    deviations = gains - np.outer(totals / sizes.sum(), sizes)
    errors = np.sqrt(np.vecdot(deviations, deviations) * blocks / max(blocks - 1, 1))
    real = (errors > 0) & (np.abs(totals) > 1e-12 * np.abs(old).sum(axis=1)) & (blocks > 1)
    return np.where(real, totals / np.where(real, errors, 1), 0.0)


def keeps_what_gained(
    changes: PredictionChanges, gains: Floats, *, ties: bool = False
) -> Flag | None:
    """`tuning_risk` if a team kept just the changes that improved its public score.

    `gains` are in standard errors. On the m changes whose gain or loss is under `CLEAR`, the log
    likelihood ratio of `_evidence` must pass 1 + 10 / m, a bar that was set by simulation.
    Where `ties` are common, as among labels, they count as changes that didn't gain, and the bar
    is higher by `TIED_BAR`.
    """
    close = (abs(gains) < CLEAR) & (ties | (gains != 0))
    judged = np.flatnonzero(changes.fresh & changes.traceable & close)
    for own in [judged, judged[-RECENT:]] if len(judged) > RECENT else [judged]:
        gained, kept = gains[own] > 0, changes.kept[own]
        if len(own) < FEWEST or not (gained & kept).any() or (gained | kept).all():
            continue
        # A short history agrees with the board by luck more often, so its bar is higher.
        if _evidence(gains[own], kept) > 1 + 10 / len(own) + TIED_BAR * ties:
            return flags.follows_board(int((gained == kept).sum()), len(own))
    return None


def keeps_what_was_shown(changes: PredictionChanges, gains: Floats) -> Flag | None:
    """`tuning_risk` under a ladder, where `gains` is negative for a score that was withheld.

    The team keeps just the changes that were shown, and those are as few and as slight as luck
    makes them: one in six passes a standard error, and then by a half on average.
    """
    judged = changes.fresh & changes.traceable & (gains != 0)
    shown, kept, count = gains[judged] > 0, changes.kept[judged], int(judged.sum())
    agreed = int((shown == kept).sum())
    if not 2 <= (shown & kept).sum() <= LADDER_SHARE * count or agreed < LADDER_AGREES * count:
        return None
    return flags.follows_board(agreed, count) if gains[judged][shown].mean() < LADDER_GAIN else None


def _evidence(gains: Floats, kept: Bools) -> float:
    """The log likelihood ratio of following the board to knowing better.

    For a follower the gains are one normal sample, and those above 0 are kept, but for a few slips.
    For a team that knows better, the kept and the dropped are two normal samples, which overlap.
    """
    count, taken = len(kept), int(kept.sum())
    slips = int((kept != (gains > 0)).sum())
    follows = _fit(gains - gains.mean())
    follows += (slips * np.log(SLIPS) + (count - slips) * np.log1p(-SLIPS)).max()
    knows = _fit(gains - np.where(kept, gains[kept].mean(), gains[~kept].mean()))
    knows += taken * np.log(taken / count) + (count - taken) * np.log1p(-taken / count)
    return float(follows - knows)


def _fit(residuals: Floats) -> float:
    """A normal log likelihood. In standard errors, the board's noise alone has a variance of 1."""
    squares = float(residuals @ residuals)
    variance = max(squares / len(residuals), 1.0)
    return float(-(squares / variance + len(residuals) * np.log(variance)) / 2)


def blends_what_gained(changes: PredictionChanges, gains: Floats, best: int) -> Flag | None:
    """`tuning_risk` if the best entry mixes earlier probes by weights that follow their gains.

    The weights come from least squares. Their Spearman correlation r with the m probes' gains is
    tested by t = r · sqrt((m - 2) / (1 - r²)), one-sided at `BLEND_LEVEL`.
    """
    dropped = changes.fresh & ~changes.kept
    dropped[best:] = False
    base = int(np.bincount(changes.parents[dropped], minlength=1).argmax())
    probes = np.flatnonzero(dropped & (changes.parents == base))
    count = len(probes)
    # Where the gains vary by more than noise, the probes really differ, and any fair blend agrees.
    if count < FEWEST_PROBES or count * gains[probes].var() > chdtri(count - 1, SPREAD_LEVEL):
        return None
    moves, blend = changes.moves[probes], changes.points[best] - changes.points[base]
    weights = np.linalg.lstsq(moves.T, blend)[0]
    left = blend - weights @ moves
    if left @ left >= blend @ blend / 2:  # it is mostly something else
        return None
    weights *= np.linalg.norm(moves, axis=1)
    ranks = np.array([np.sign(own[:, None] - own).sum(axis=1) for own in (weights, gains[probes])])
    product, squares = ranks[0] @ ranks[1], np.vecdot(ranks, ranks).prod()
    spearman_t = product * np.sqrt((count - 2) / max(squares - product**2, 1e-9))
    return flags.blends_by_board(count) if stdtr(count - 2, -spearman_t) <= BLEND_LEVEL else None
