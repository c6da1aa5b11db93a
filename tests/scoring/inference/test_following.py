import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import ttest_rel

from benchmarks import simulated_teams as simulated
from benchmarks.simulated_worlds import World
from scoring.inference.boards import final_board
from scoring.inference.ranking import resamples
from scoring.inference.similarity import sketch
from scoring.inference.tuning.changes import PredictionChanges
from scoring.inference.tuning.following import gains_in_se
from scoring.inference.tuning.history import MOST_COMPARED, review_history
from scoring.inference.tuning.selection_bias import flattery
from tests.scoring.contest import Contest, kinds


def played(behaviour, seed=0, public=100, private=100, **options):
    return simulated.play(World(np.random.default_rng(seed), public, private, **options), behaviour)


def risk(team):
    return review_history(team.looks, team.world.config).risk


def test_a_parent_is_the_nearest_earlier_submission_even_beside_a_wild_one():
    files = 1e6 + np.random.default_rng(0).normal(size=(30, 40)).cumsum(axis=0)[::-1] / 100
    files = np.random.default_rng(1).permutation(files)
    files[4, 0] = 1e30
    changes = PredictionChanges.of([sketch(file) for file in files])
    nearest = [cdist(files[[at]], files[:at]).argmin() for at in range(5, 30)]
    assert changes.parents[5:].tolist() == nearest
    assert changes.kept[nearest].all() and not changes.kept[4]


def test_among_labels_a_sibling_that_flips_the_same_rows_is_not_taken_for_a_parent():
    flips = [[], [0, 1], [0, 1, 2], [3], [2, 4], [5, 6, 7], [5, 6, 7, 0], [5, 6, 7, 3], [5, 6, 7]]
    sketches = [sketch(np.isin(np.arange(40), rows).astype(int)) for rows in flips]
    assert PredictionChanges.of(sketches).parents[2] == 1
    changes = PredictionChanges.of(sketches, labels=True)
    assert changes.parents.tolist() == [0, 0, 0, 0, 0, 0, 5, 5, 5]
    assert np.flatnonzero(changes.fresh & changes.traceable).tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.filterwarnings("error")
def test_the_same_labels_again_and_again_are_no_changes():
    team = played(lambda team: [team.submit(team.world.truth) for _ in range(9)], metric="f1")
    assert risk(team) is None


def test_gains_are_paired_t_statistics():
    new, old = np.random.default_rng(0).exponential(size=(2, 5, 21))
    new[0] = old[0]
    expected = [0, *ttest_rel(old[1:], new[1:], axis=1).statistic]
    assert gains_in_se(new, old, np.ones(21)) == pytest.approx(expected)


def test_the_flag_counts_the_choices_that_followed_the_board():
    # Of 29 changes, the last can't show whether it was kept.
    assert risk(played(simulated.climber(30))).message.startswith("On all 28 close calls")
    assert risk(played(simulated.climber(7))) is None


def test_the_same_changes_kept_for_other_reasons_get_no_flag():
    def keeps_by_coin(team):
        best = team.world.reference()
        for _ in range(30):
            team.submit(attempt := best + team.world.noise(0.12))
            best = attempt if team.world.rng.random() < 0.3 else best

    assert not any(risk(played(keeps_by_coin, seed)) for seed in range(40))


def test_a_blend_of_probes_by_their_scores_is_flagged_and_their_average_is_not():
    team = played(simulated.blender)
    assert "blends at least 27 earlier ones" in risk(team).message

    def averages(other):
        for file in (*team.files[:-1], np.mean(team.files[:-1], axis=0)):
            other.submit(file)

    assert risk(simulated.play(team.world, averages)) is None


def test_a_long_history_is_judged_by_its_latest_looks():
    team = played(simulated.climber(MOST_COMPARED + 40), public=1000)
    assert risk(team).kind == "tuning_risk"


def test_an_entry_that_leaves_the_climb_behind_is_not_charged_with_it():
    team = played(simulated.climber(30))
    team.submit(team.files[0] + team.world.noise(0.01))
    history = review_history(team.looks, team.world.config)
    weights = [weight for *_, weight in history.choices(history.best)]
    assert len(weights) > 20 and sum(weights) == pytest.approx(0)
    assert history.choices(30) == history.choices(0) == []


def test_creeping_toward_the_public_outcomes_shows_as_a_gap():
    team = played(simulated.creeper)
    final, reference = team.final_entry(1), simulated.play(team.world, simulated.reference)
    board = final_board([final], [reference.final_entry(-1)], team.world.config)
    [row] = [row for row in board.rows if row.key > 0]
    bought = team.looks[0].public.loss - final.entry.public.loss
    assert row.gap == pytest.approx(bought, rel=0.25)
    assert kinds(row) == ["over_tuned"]


def test_flattery_is_the_loss_of_each_resample_s_pick_on_the_rows_left_out():
    contest = Contest(40, 0)
    files = [contest.model(0.5) for _ in range(12)]
    losses = (np.array(files) - contest.outcome) ** 2
    best, excess = losses.mean(axis=1).argmin(), []
    for counts in resamples(40, 7, 200):
        pick = np.average(losses, axis=1, weights=counts).argmin()
        excess += list((losses[pick] - losses[best])[counts == 0])
    tallies = [contest.tally(file) for file in files]
    assert flattery(tallies, tallies[best], 7) == pytest.approx(np.mean(excess))
    assert flattery([tallies[0]] * 5, tallies[0], 7) == 0


@pytest.mark.parametrize("metric", ["mse", "r2", "accuracy"])
def test_the_advice_expects_a_worse_score_on_fresh_rows(metric):
    team = played(simulated.picker, metric=metric)
    history = review_history(team.looks, team.world.config)
    [advice] = [advice for advice in history.advice if advice.kind == "best_of_many"]
    expected = float(advice.message.split()[-1].rstrip("."))
    assert team.world.metric.sign * expected > team.looks[history.best].public.loss
