"""One set of invariants for every metric in the registry, with weights, and several outcomes."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pytest
import tomli_w

from scoring.inference.outcomes import own_scores
from scoring.inference.pairs import compare
from scoring.inference.tally import Part, tally
from scoring.metrics import METRICS
from scoring.offline import score_files
from scoring.predictions import read_predictions
from scoring.references import predict_reference, references_for
from scoring.spec import Reference
from scoring.splits import write_file
from tests.scoring.cases import CASES, file_of, mean_of, shops
from tests.scoring.definitions import split_of

ABSOLUTE = {"loss": "abs(y - p)"}


class Trial:
    """A competition with about 1,000 hidden rows in 250 shops."""

    def __init__(self, name, case, how):
        self.weighted, table = how != "plain", shops(case.outcomes)
        data = {"inputs": ["x", "size"], "weight": "w" if self.weighted else None}
        if how == "several":  # whose errors go together, and one of which has gaps
            second = pd.Series(case.outcomes(0.5 * table.x + 0.7 * shops(np.asarray).y))
            table["second"], data["outcome"] = second.mask(table.index % 7 == 0), ["y", "second"]
            if name == "formula":  # it can read no column
                case = replace(case, expected=mean_of(lambda _, y, p: abs(y - p)), keys=ABSOLUTE)
        self.case = case
        self.split = split_of(
            table,
            data,
            score={"metric": name, **case.keys},
            unit={"name": "shop", "column": "shop"},
            split={"hidden": 250},
        )
        self.metric, self.hidden = self.split.metric, self.split.hidden()
        self.part = self.hidden.overall

    @cached_property
    def line(self):
        return predict_reference(Reference(name="It", model="linear"), self.split)

    @cached_property
    def neighbors(self):
        return predict_reference(Reference(name="It", model="knn", k=7), self.split)

    def tally(self, predicted, rows=slice(None)):
        part = self.part
        chosen = Part.of(part.rows[rows], part.outcome, part.units, part.weights)
        return tally(self.metric, chosen, predicted)

    def expected(self, predicted):
        """Each outcome's score, worked out elsewhere."""
        parts, table = self.split.target.parts, self.split.test_rows()
        for target, own in zip(parts, self.split.target.apart(predicted), strict=True):
            rows = table.assign(y=table[target.outcome]).dropna(subset="y")
            weights = rows.w.to_numpy() if self.weighted else None
            yield self.case.expected(
                rows, np.asarray(target.encode(rows)), own[rows.index], weights
            )

    def bootstrap(self, predicted):
        """Scores on the same 300 samples of whole shops."""
        rng, part = np.random.default_rng(0), self.part
        for counts in rng.multinomial(250, np.full(250, 1 / 250), 300):
            rows = np.repeat(part.rows, counts[part.units])
            weights = part.weights[rows] if self.weighted else None
            yield self.metric.row_values(part.outcome[rows], predicted[rows], weights).mean()


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((name, case, how), id=f"{name}-{case.outcomes.__name__}-{how}")
        for name, cases in CASES.items()
        for case in cases
        for how in ("plain", "weighted", *["several"] * (case is cases[-1]))
    ],
)
def trial(request):
    return Trial(*request.param)


def test_every_metric_has_a_case():
    assert {name for name, cases in CASES.items() if cases} == METRICS.keys()


def test_the_score_is_scikit_learns_or_one_worked_out_by_its_definition(trial):
    for predicted in (trial.line, trial.neighbors):
        each = [*trial.expected(predicted)]
        own = own_scores(trial.split.target, trial.part, predicted).values()
        assert [score.score for score in own] == pytest.approx(each if each[1:] else [])
        expected = np.mean(each)
        found = trial.hidden.evaluate(predicted).overall
        assert found.score.score == pytest.approx(expected, rel=1e-10)
        assert found.loss == pytest.approx(trial.metric.sign * expected)


def test_the_standard_errors_of_a_score_and_of_a_lead_are_a_bootstraps_over_units(trial):
    one, other = (np.array([*trial.bootstrap(p)]) for p in (trial.line, trial.neighbors))
    assert trial.tally(trial.line).score.se == pytest.approx(one.std(), rel=0.15)
    pair = compare(trial.metric, trial.part, trial.line, trial.neighbors)
    assert pair.se == pytest.approx((one - other).std(), rel=0.15)


def test_a_file_gets_the_same_score_from_the_site_and_from_holdout_score(trial):
    split, file = trial.split, file_of(trial.split, trial.line)
    expected = pytest.approx(trial.tally(trial.line).score.score)
    assert trial.tally(read_predictions(file, split.expected()).values).score.score == expected
    score = {"metric": trial.metric.name, **trial.case.keys}
    data = split.spec.data.model_dump(include={"outcome", "weight"}, exclude_none=True)
    definition = tomli_w.dumps({"score": score, "data": data if split.target.parts[1:] else {}})
    found = score_files(write_file(split, "solution.csv"), file, None, definition.encode())
    assert found["score"] == expected


def test_the_order_of_rows_changes_nothing(trial):
    order = np.random.default_rng(0).permutation(len(trial.line))
    first, second = (trial.tally(trial.neighbors, rows).score for rows in (slice(None), order))
    assert (first.score, first.se) == pytest.approx((second.score, second.se))


@pytest.mark.filterwarnings("error")
def test_a_few_rows_give_finite_numbers(trial):
    for rows in ([0], [0, 1], [1, 2, 3], [4, 4, 4]):
        found = trial.tally(trial.line, rows)
        assert np.isfinite([found.score.score, found.score.se, found.top_share, *found.sums]).all()


def test_the_sample_file_scores_as_the_constant_and_the_other_references_beat_it(trial):
    split = trial.split
    sample = read_predictions(write_file(split, "sample_submission.csv"), split.expected())
    constant, *models = (
        trial.tally(predict_reference(reference, split)).loss
        for reference in references_for(split.spec, split)
    )
    assert trial.tally(sample.values).loss == pytest.approx(constant, rel=1e-4, abs=1e-9)
    assert len(models) == 3
    assert max(models) < constant
