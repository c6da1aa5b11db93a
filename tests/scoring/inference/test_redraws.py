import numpy as np
import pytest

from scoring.inference.boards import public_board
from scoring.inference.entries import BoardConfig, Entry
from scoring.inference.redraws import redraw
from scoring.inference.similarity import sketch
from scoring.inference.tally import Part, tally
from scoring.metrics import METRICS

SETTING = BoardConfig(METRICS["mse"], "row", seed=3)


def test_shares_of_ranks_add_up_and_agree_with_the_board_on_twins_and_wild_entries():
    rng, rows = np.random.default_rng(0), np.arange(30)
    part = Part.of(rows, rng.normal(size=30), rows)
    predictions = list(part.outcome + rng.normal(size=(22, 30)))
    predictions += [predictions[0], np.where(rows == 0, 1e9, part.outcome)]
    entries = [
        Entry(key, "", sketch(own), tally(SETTING.metric, part, own))
        for key, own in enumerate(predictions, 1)
    ]
    found = redraw([e.public for e in entries], [e.sketch for e in entries], SETTING, 24)
    shares = np.array(found.shares)
    assert found.bands[9:] == [(10, 10), (11, 15), (16, 20), (21, 24)]
    assert shares.sum(axis=1) == pytest.approx(1)
    board = sorted(public_board(entries, [], SETTING).rows, key=lambda row: row.key)
    # The board splits the twins' wins between them.
    wins = [row.first_share * (2 if row.key in (1, 23) else 1) for row in board]
    assert shares[:, 0] == pytest.approx(wins)
    assert found.alone == pytest.approx([0, *wins[1:22], 0, 0])
    assert found.ever_first == [share > 0 for share in wins]
    assert shares[0] == pytest.approx(shares[22])
    assert shares[23, -1] == 1
    assert len({drawn[0][0] for drawn in found.boards}) > 1
