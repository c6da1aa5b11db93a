"""Each slide's sentence, against a calculation from the files that the class sent."""

import numpy as np
import pytest
from django.core.files.storage import default_storage
from scipy import stats
from sklearn import metrics as sk

from competition.core.drawing import MOST_ROWS
from competition.submissions.models import Submission
from scoring.metrics import METRICS
from scoring.wording import format_number, format_score
from tests.support.finished import SHARED, line_class, reveal, slides_of
from tests.support.tables import line_predictions, line_table

SCORERS = {
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "r2": sk.r2_score,
    "accuracy": sk.accuracy_score,
    "log_loss": sk.log_loss,
    "brier": sk.brier_score_loss,
    "auc": sk.roc_auc_score,
}


def hidden_rows(room):
    return room.organizer.download("test.csv").merge(room.organizer.download("solution.csv"))


def send(room, name, rows, *predictions):
    student = room.student(name)
    for said in predictions:
        assert student.submit(rows[["id"]].assign(y=said))["status"] == "scored"
    return student.membership.alias


def test_a_tied_classification(room):
    table = line_table().assign(y=lambda t: np.where(t.y > 10, "yes", "no"))
    references = [{"name": f"k = {k}", "model": "knn", "k": k} for k in (1, 2, 9)]
    room.open(table, score={"metric": "accuracy"}, rules=SHARED, references=references)
    rows = hidden_rows(room)
    public, private = (rows.index[rows.Usage == side] for side in ("Public", "Private"))

    def wrong_on(*wrong):
        return rows.y.mask(
            rows.index.isin([private[0], *wrong]), rows.y.map({"yes": "no", "no": "yes"})
        )

    # Two lead in public, three more draw level in private, and two fall behind.
    mistakes = [
        (),
        (),
        *[(at,) for at in public[:3]],
        (public[3], private[1]),
        (public[4], private[2]),
    ]
    names = [send(room, f"s{n}", rows, wrong_on(*wrong)) for n, wrong in enumerate(mistakes)]
    reveal(room)
    slides = slides_of(room.organizer)
    said = {name: slide.sentence for name, slide in slides.items()}

    assert said["reveal"] == (
        f"{names[0]} and 4 others share first place on 40 private rows; "
        "the 2 teams that shared the public lead finish 1st."
    )
    teams = [row for row in slides["reveal"].chart.rows if not row["reference"]]
    assert [(row["before"], row["after"]) for row in teams] == [(1, 1)] * 2 + [(3, 1)] * 3 + [
        (3, 6)
    ] * 2
    assert said["ranks"] == (
        f"{names[0]} is first or joint first on 100% of 1,000 redrawn hidden sets (never alone), "
        "and 6 other teams at least once."
    )
    firsts = [row["share"] for row in slides["ranks"].chart.rows if row["band"] == "1"]
    assert firsts == pytest.approx([1] * 5 + [(39 / 40) ** 40] * 2, abs=0.05)
    assert f"leads {names[5]} by 0.0250 ± 0.0250 in accuracy: within the noise" in said["pair"]
    a, b = (str(row.key) for row in slides["pair"].menus[0].rows if row.rank == 6)
    assert (
        "tie on 40 private rows, with different errors"
        in slides_of(room.organizer, a=a, b=b)["pair"].sentence
    )
    assert said["crowd"] == (
        "The class's vote would have come joint 1st, with accuracy 0.9750 ± 0.0250: "
        "level with 5 and ahead of 2 of the 7 teams."
    )
    missed = rows.loc[private[0]]
    assert said["hardest"] == (
        f"The hardest was row (x {format_number(missed.x)}): it was “{missed.y}”, "
        "and none of the 7 entries said so."
    )
    best = max(slides["resplits"].chart.rows, key=lambda row: row["win_share"])
    assert f"{best['model']} wins {best['win_share']:.0%} of 300" in said["resplits"]
    assert best["note"].startswith(f"wins {best['win_share']:.0%}")
    assert said["flexibility-1"].startswith("The training rows favour k = 1;")


def test_a_regression_with_units_of_several_rows(room):
    table = line_table().assign(shop=lambda t: [f"Shop {n // 4}" for n in t.index])
    data, unit = {"outcome": "y", "inputs": ["x"], "groups": ["kind"]}, {"column": "shop"}
    room.open(table, data=data, unit=unit, split={"hidden": 24, "seed": 1}, rules=SHARED)
    rows = hidden_rows(room)
    rows = rows.assign(
        **table.set_index(table.x.round(6)).loc[rows.x.round(6), ["shop", "kind"]].to_dict("list")
    )
    good, fair, poor, first = (line_predictions(rows, noise=n, seed=n).y for n in (0, 1, 3, 9))
    tuned = poor.mask(rows.Usage == "Public", rows.y + (poor - rows.y) / 4)
    names = [
        send(room, "ada", rows, first, poor, fair, good),
        send(room, "bo", rows, fair),
        send(room, "cy", rows, first, tuned),
    ]
    reveal(room)
    said = {name: slide.sentence for name, slide in slides_of(room.organizer).items()}

    def by_shop(entry, side="Private"):
        return ((rows.y - entry) ** 2)[rows.Usage == side].groupby(rows.shop).mean()

    assert said["reveal"] == (
        f"{names[0]} wins on 12 private shops, up from 2nd; "
        f"the public leader, {names[2]}, finishes 3rd."
    )
    lead = by_shop(fair) - by_shop(good)
    verdict = "beyond" if stats.ttest_1samp(lead, 0).pvalue < 0.05 else "within"
    assert f"by {format_score(lead.mean(), lead.sem())} in MSE: {verdict} the noise" in said["pair"]
    ends = [
        format_number(by_shop(e, side).mean())
        for side in ("Public", "Private")
        for e in (first, tuned)
    ]
    assert said["path"].startswith(
        "In 2 submissions, {} took its public MSE from {} to {}, "
        "while the private one went from {} to {}.".format(names[2], *ends)
    )
    assert names[2] in said["gaps"]
    mean = (good + fair + tuned) / 3
    assert f"MSE {format_score(by_shop(mean).mean(), by_shop(mean).sem())}" in said["crowd"]
    misses = (rows.y - mean).abs()
    shop = misses.groupby(rows.shop).mean().idxmax()
    worst = misses[rows.shop == shop].idxmax()
    assert said["hardest"].startswith(
        f"The hardest was {shop}. In the worst of its 4 rows, the 3 entries said"
    )
    assert f"It was {format_number(rows.y[worst])}" in said["hardest"]


@pytest.mark.parametrize("metric", SCORERS)
def test_every_metric_has_twins_share_first_place_and_a_crowd_with_its_true_score(room, metric):
    predicts, table = METRICS[metric].predicts, line_table()
    if predicts != "number":
        table["y"] = (table.y > 10) * 1
    room.open(table, score={"metric": metric}, references=[])
    rows = hidden_rows(room)
    worse = 3 if predicts == "number" else 8  # a wilder number is left out of the average
    good, poor = (line_predictions(rows, noise=noise).y for noise in (0.5, worse))
    if predicts != "number":
        good, poor = (1 / (1 + np.exp(10 - said)) for said in (good, poor))
    mean = (2 * good + poor) / 3
    if metric == "auc":  # decision values have no common scale
        mean = 2 * good.rank() + poor.rank()
    if predicts == "label":
        good, poor, mean = ((said > 0.5) * 1 for said in (good, poor, good))
    names = [send(room, f"s{n}", rows, said) for n, said in enumerate((good, good, poor))]
    reveal(room)
    slides, private = slides_of(room.organizer), rows.Usage == "Private"
    assert slides["reveal"].sentence == (
        f"{names[0]} and {names[1]} share first place on 40 private rows, "
        "as on the public board; no team changes rank."
    )
    assert "(never alone)" in slides["ranks"].sentence
    crowd, twins = (SCORERS[metric](rows.y[private], said[private]) for said in (mean, good))
    [star] = [row for row in slides["crowd"].chart.rows if row["rank"] is None]
    assert star["score"] == pytest.approx(crowd)
    stands = (
        "behind 2 and ahead of 1" if METRICS[metric].sign * (crowd - twins) > 0 else "ahead of 3"
    )
    assert ("level with 2" if crowd == twins else stands) in slides["crowd"].sentence


def test_one_team_on_its_own_split_is_not_called_the_class(room):
    room.open(split={"kind": "per_team", "hidden": 40}, rules=SHARED, references=[])
    ada = room.student("ada")
    ada.submit(line_predictions(ada.download("test.csv")))
    reveal(room)
    sentence = slides_of(ada)["hardest"].sentence
    assert "the one entry that predicted it said" in sentence
    assert "average" not in sentence


def test_a_damaged_file_is_left_out_and_named(room):
    room.open(references=[])
    students, _ = line_class(room)
    default_storage.delete(Submission.objects.order_by("pk")[0].file)
    reveal(room)
    slides = slides_of(students[1])
    for name in ("groups-1", "hardest", "crowd"):
        assert f"damaged: {students[0].membership.alias}." in slides[name].method
    assert slides["pair"].sentence.startswith("These two can't be compared")


def test_a_listing_says_when_it_leaves_lines_out(room):
    table = line_table().assign(kind=lambda t: [f"kind {n % 20}" for n in t.index])
    room.open(table, rules=SHARED)
    line_class(room, noises=[1])
    reveal(room)
    slides = slides_of(room.organizer)
    assert (
        f"Only {MOST_ROWS} of {len(slides['groups-1'].chart.rows)} are" in slides["groups-1"].method
    )
    assert "Only" not in slides["resplits"].method
