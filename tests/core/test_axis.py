import pytest

from competition.core.axis import Axis


def test_the_axis_holds_every_bar():
    axis = Axis.over([(50, 10), (60, 12), (147, 20)])
    assert axis.low < 40 and 167 < axis.high < 180
    assert axis.ticks == [50, 100, 150]


@pytest.mark.parametrize("sane", [[(50, 10)], [(50, 10), (60, 12), (55, 9)]])
def test_a_wild_score_falls_off_the_end(sane):
    axis = Axis.over([*sane, (1e58, 1e58)])
    assert axis.high < 100
    assert axis.percent(1e58) == 100


@pytest.mark.parametrize("scores", [[], [(0, 0)], [(1, 0), (1, 0)], [(-3e-12, 1e-13)]])
def test_scores_without_spread_still_get_an_axis(scores):
    axis = Axis.over(scores)
    assert axis.low < axis.high and axis.ticks
    assert all(axis.low <= score <= axis.high for score, _ in scores)


def test_a_board_draws_no_dot_and_no_ring_off_the_scale():
    axis = Axis(0, 10)
    mark = axis.mark(2, 1, 5)
    assert (mark.at, mark.beyond, mark.low, mark.high, mark.baseline) == (20, None, 10, 30, 50)
    assert (axis.mark(11, 1, None).beyond, axis.mark(-1, 1, None).beyond) == ("right", "left")
    assert axis.mark(2, 1, 12).baseline is None


def test_long_labels_are_thinned_to_the_room():
    assert [label.text for label in Axis(0, 5e6).labels(28)] == ["0", "2,000,000", "4,000,000"]
    assert len(Axis(0, 5).labels(28)) == 6


def test_two_labels_that_do_not_fit_side_by_side_take_a_line_each():
    assert Axis(0.9, 1).labels(6) == [(0, "0.9", False), (100, "1", False)]
    assert Axis(0, 5e6).labels(6) == [(0, "0", False), (100, "5,000,000", True)]


def test_a_distant_baseline_does_not_squeeze_precise_scores_into_a_corner():
    axis = Axis.over([(1.76, 0.05), (1.8, 0.05), (1.9, 0.05), (6, 0.3)])
    assert axis.high < 2.1
