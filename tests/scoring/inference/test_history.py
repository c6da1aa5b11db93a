import numpy as np
import pytest

from scoring.inference.ranking import paired
from scoring.inference.similarity import sketch
from scoring.inference.tuning.history import Look, beats_ladder, review_history
from tests.scoring.contest import Contest


def review(contest, files, withheld=()):
    looks = [
        Look(n, contest.tally(file), sketch(contest.encode(file)), n in withheld)
        for n, file in enumerate(files)
    ]
    return review_history(looks, contest.setting)


def climb(contest, looks):
    files = [best := contest.model(0.5)]
    while len(files) < looks:
        files.append(best + contest.noise(0.2))
        best = min(best, files[-1], key=lambda file: contest.tally(file).loss)
    return files


def wild(file):
    return np.concatenate([[1e30], file[1:]])


@pytest.mark.parametrize("metric", ["mse", "r2", "accuracy", "auc"])
def test_each_submission_is_judged_against_the_earlier_best(metric):
    contest = Contest(300, 0, metric)
    good = contest.model(0.3)
    history = review(contest, [contest.model(3), good, contest.model(2), good])
    assert [v.kind for v in history.verdicts.values()] == ["first", "gain", "worse", "noise"]
    assert history.verdicts[3].message == "The same score as your earlier best."
    assert (history.best, history.looks, history.risk) == (1, 4, None)


def test_a_verdict_has_no_more_digits_than_the_scores():
    contest = Contest(21, 0)
    model = contest.model(0.5)
    closer = model + 0.01 * (contest.outcome - model)
    assert contest.tally(model).score.decimals == 3
    gain, se = paired(contest.tally(model), contest.tally(closer))
    assert f"by {gain:.3f} ± {se:.3f}:" in review(contest, [model, closer]).verdicts[1].message
    probe = model + 1e-7 * contest.noise(1)
    assert not any(map(str.isdigit, review(contest, [model, probe]).verdicts[1].message))


def test_a_wild_prediction_is_a_real_loss_and_mending_it_a_real_gain():
    contest = Contest(21, 0)
    model = contest.model(0.5)
    history = review(contest, [wild(model), model, *[wild(model)] * 10])
    assert [history.verdicts[n].kind for n in (1, 2)] == ["gain", "worse"]
    assert history.risk is None
    assert beats_ladder(contest.tally(model), contest.tally(wild(model)))


def test_a_gain_that_so_many_looks_could_buy_is_unproven():
    contest = Contest(100, 0)
    files = climb(contest, 31)
    history = review(contest, files)
    gain, se = paired(contest.tally(files[0]), contest.tally(files[history.best]))
    assert history.advice[0].message == (
        f"The last 30 submissions gained {gain:.3f}. By chance alone, 30 looks at 100 countries "
        f"can gain up to {(30**0.5 / 2 + 1) * se:.3f}."
    )
    assert "unproven_gain" not in [advice.kind for advice in review(contest, files[:8]).advice]


def test_many_looks_with_a_large_real_gain_carry_no_risk():
    contest = Contest(1000, 0)
    error = contest.noise(0.5)
    files = [contest.truth + scale * error for scale in np.linspace(3, 0.6, 30)]
    history = review(contest, files)
    assert (history.risk, history.advice) == (None, [])


def test_the_ladder_shows_a_gain_of_over_one_paired_standard_error():
    contest = Contest(50, 0, "accuracy")
    wrong_on = [
        contest.tally(contest.outcome * np.where(contest.units < n, -1, 1)) for n in range(9)
    ]
    assert beats_ladder(wrong_on[8], None)
    assert beats_ladder(wrong_on[6], wrong_on[8])
    assert not any(beats_ladder(wrong_on[n], wrong_on[n + 1]) for n in range(8))
    assert not beats_ladder(wrong_on[8], wrong_on[8])


def test_a_withheld_score_changes_nothing():
    contest = Contest(100, 0, feedback="ladder")
    first, second = contest.model(0.6), contest.model(0.4)
    one, other = (
        review(contest, [first, *[hidden] * 9, second, hidden], withheld={*range(1, 10), 11})
        for hidden in (contest.outcome, contest.model(5))
    )
    for told in ("best", "verdicts", "advice", "risk"):
        assert getattr(one, told) == getattr(other, told)
    assert (one.best, one.looks, list(one.verdicts)) == (10, 12, [0, 10])


def test_blind_feedback_takes_the_latest_and_says_nothing():
    contest = Contest(100, 0, feedback="blind")
    history = review(contest, climb(contest, 31))
    assert (history.best, history.looks) == (30, 31)
    assert (history.verdicts, history.advice, history.risk) == ({}, [], None)
