"""The confusion matrix and the calibration curve."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, roc_auc_score

from competition.submissions.teams import team_of
from scoring.debrief.calibration import calibration_curves
from scoring.debrief.confusion import confusion_matrices
from scoring.inference.tally import Part
from tests.support.finished import SHARED, reveal, slides_of
from tests.support.tables import line_table


def part_of(outcome):
    rows = np.arange(len(outcome))
    return Part.of(rows, np.asarray(outcome), rows)


def open_classes(room, **sections):
    table = line_table().assign(y=lambda t: np.where(t.y > t.y.quantile(0.7), "yes", "no"))
    room.open(table, rules=SHARED, **sections)
    return room.organizer.download("test.csv").merge(room.organizer.download("solution.csv"))


def test_the_matrix_and_its_sentence_count_the_chosen_entrys_rows(room):
    rows = open_classes(room, score={"metric": "f1"})
    said = np.where(rows.x > rows.x.median(), "yes", "no")
    ada = room.student("ada")
    ada.submit(rows[["id"]].assign(y=said))
    reveal(room)
    slides, expected = slides_of(ada), confusion_matrix(rows.y, said)
    assert [cell["rows"] for cell in slides["confusion"].chart.rows] == expected.ravel().tolist()
    assert slides["confusion"].sentence.endswith(
        f"found {expected[1, 1]} of the {expected[1].sum()} rows that were “yes”, "
        f"and wrongly said so of {expected[0, 1]} others."
    )
    assert "calibration" not in slides
    constant = slides_of(ada, shown="-1")["confusion"].chart.rows
    assert sum(cell["rows"] > 0 for cell in constant) == 2


def test_decision_values_are_scored_and_averaged_but_never_read_as_probabilities(room):
    rows = open_classes(room, score={"metric": "auc", "also": ["brier"]}, references=[])
    ada, bo = room.student("ada"), room.student("bo")
    noisy = np.random.default_rng(0).random(len(rows))
    answer = ada.submit(rows[["id"]].assign(y=1000 * rows.x - 5000))
    assert (answer["status"], answer["public"]["also"]) == ("scored", {})
    bo.submit(rows[["id"]].assign(y=noisy))
    reveal(room)
    slides = slides_of(ada)
    assert [row.key for row in slides["calibration"].menus[0].rows] == [team_of(bo.access()).pk]
    private, ranks = rows.Usage == "Private", rows.x.rank() + noisy.argsort().argsort()
    [crowd] = [row for row in slides["crowd"].chart.rows if row["rank"] is None]
    assert crowd["score"] == pytest.approx(roc_auc_score(rows.y[private], ranks[private]), abs=0.01)


def test_columns_that_would_give_outcomes_away_are_pooled():
    outcome = [0] * 6 + [0, 1, 1, 1, 1, 1] + [1, 1, 2, 2, 2, 2, 2]
    said = np.repeat([0, 1, 2], [6, 6, 7])
    whole, discreet = confusion_matrices(part_of(outcome), said, "abc")
    assert whole.counts == confusion_matrix(outcome, said).tolist()
    assert (discreet.columns, discreet.counts) == ([[2], [0, 1]], [[0, 7], [2, 5], [5, 0]])
    two = part_of([1] * 8 + [0] * 8)
    assert confusion_matrices(two, np.repeat([1, 0], [6, 10]), "ab")[1] is None
    assert confusion_matrices(two, np.zeros(16, int), "ab")[1].counts == [[8, 0], [8, 0]]


def test_past_ten_classes_the_rarest_are_folded_together():
    outcome = np.repeat(np.arange(-1, 14), np.arange(1, 16))
    whole, _ = confusion_matrices(part_of(outcome), outcome.clip(0), list("abcdefghijklmn"))
    assert whole.classes == [*"fghijklmn", "(others)"]
    assert np.diag(whole.counts).tolist() == [*range(7, 16), 21]


def test_the_curve_is_scikit_learns_with_exact_intervals():
    rng = np.random.default_rng(0)
    chance = rng.random(1000)
    outcome = 1 * (rng.random(1000) < chance**3)
    curve, discreet = calibration_curves(part_of(outcome), np.column_stack([1 - chance, chance]))
    happened, said = calibration_curve(outcome, chance, n_bins=10)
    assert (
        pytest.approx(np.array([said, happened]))
        == np.array([(b.said, b.happened) for b in curve]).T
    )
    for one in curve:
        exact = binomtest(round(one.happened * one.rows), one.rows).proportion_ci(0.995)
        assert (one.low, one.high) == pytest.approx(exact)
    assert curve[0].happened == 0 < min(one.happened for one in discreet)
    assert sum(one.rows for one in discreet) == 1000


def test_no_bin_differs_from_a_column_of_the_matrix_by_a_few_rows():
    chance = np.repeat([0.15, 0.45, 0.85], [20, 1, 20])
    _, curve = calibration_curves(part_of(np.arange(41) % 2), np.column_stack([1 - chance, chance]))
    assert [one.rows for one in curve] == [21, 20]
