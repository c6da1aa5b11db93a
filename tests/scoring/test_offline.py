import numpy as np
import pytest
from sklearn import metrics

from scoring.errors import BadInput
from scoring.offline import score_files

SOLUTION = b"id,y,Usage\na,1,Public\nb,2,public\nc,3,Private\nd,4,Private\ne,NA,Ignored\n"
PREDICTIONS = b"id,y\nd,8\nc,3\nb,4\na,2\n"


def summary(*losses):
    se = np.std(losses, ddof=1) / np.sqrt(len(losses))
    return {"score": np.mean(losses), "se": pytest.approx(se), "n": len(losses), "also": {}}


def test_the_score_covers_all_rows_not_ignored_and_each_part():
    parts = {"public": summary(1, 4), "private": summary(0, 16)}
    assert score_files(SOLUTION, PREDICTIONS) == {"metric": "mse", **summary(1, 4, 0, 16), **parts}


def test_a_solution_from_r_without_usage_has_no_parts():
    solution = b'"";"id";"y"\n"1";"a";1,5\n"2";"b";2\n"3";"c";3\n"4";"d";4\n'
    assert score_files(solution, PREDICTIONS, "mae") == {"metric": "mae", **summary(0.5, 2, 0, 4)}


@pytest.mark.parametrize("labels", [("no", "yes"), ("0.0", "1.0"), ("EU", "NA")])
@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("log_loss", metrics.log_loss),
        ("brier", metrics.brier_score_loss),
        ("auc", metrics.roc_auc_score),
    ],
)
def test_probabilities_are_of_the_second_class(labels, metric, reference):
    outcome, chances = [1, 0, 1, 0, 1], [0.9, 0.4, 0.3, 0.2, 0.6]
    solution = "id,y\n" + "".join(f"{n},{labels[y]}\n" for n, y in enumerate(outcome))
    predictions = "id,p\n" + "".join(f"{n},{p}\n" for n, p in enumerate(chances))
    score = score_files(solution.encode(), predictions.encode(), metric)["score"]
    assert score == pytest.approx(reference(outcome, chances))


@pytest.mark.parametrize(
    ("solution", "metric", "mention"),
    [
        (SOLUTION, "maze", "no metric “maze”"),
        (SOLUTION, "average_precision", "average precision takes two"),
        (
            b"id,y,Usage\na,1,Public\nb,1,Public\nc,0,Private\n",
            "auc",
            "only one class in the public rows",
        ),
        (b"id,y\na,1\na,2\n", "mse", "repeated: “a”"),
        (b"id,y\na,1\nb,NA\n", "mse", "id “b” is “NA”"),
        (b"id,y,Usage\na,1,Train\n", "mse", "not “train”"),
        (b"a,1\nb,2\n", "mse", "needs a header"),
    ],
)
def test_an_unusable_solution_or_metric_is_named(solution, metric, mention):
    with pytest.raises(BadInput, match=mention):
        score_files(solution, PREDICTIONS, metric)
