"""Several outcomes, with one metric or one each."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from scoring.debrief.resplits import fit_on_resplits
from scoring.errors import BadInput
from scoring.inference.outcomes import discreet_scores
from scoring.inference.tally import Part, tally
from scoring.leaks import earlier, find_leaks
from scoring.offline import score_files
from scoring.predictions import read_predictions
from scoring.preview.data_warnings import find_warnings
from scoring.references import predict_reference, references_for
from scoring.spec import read_spec, write_spec
from scoring.splits import Split, corrected, write_file
from tests.scoring.cases import file_of, items
from tests.scoring.definitions import define, download, points, split_of

EACH = {"label": "auc", "y": "r2", "size": "accuracy"}
DATA = {"outcome": list(EACH), "inputs": ["x", "z"]}


def patients(rows=400):
    table, rng = points(rows), np.random.default_rng(1)
    size = pd.cut(table.z + rng.normal(size=rows), [-9, -1, 1, 9], labels=["s", "m", "l"])
    table = table.assign(size=size.astype("str"), w=rng.integers(0, 4, rows))
    for name in EACH:
        table[name] = table[name].mask(rng.random(rows) < 0.2)
    return table


def entry_for(test):
    size = np.where(test.z > 1, "l", "m")
    return pd.DataFrame({"id": test.id, "size": size, "y": test.x, "label": 1 / (1 + 2**-test.x)})


def read(split, entry):
    return read_predictions(entry.to_csv(index=False).encode(), split.expected())


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_score_is_the_mean_of_each_outcomes_own_on_the_rows_that_have_it(weight):
    made = split_of(patients(), {**DATA, "weight": weight}, EACH)
    split = Split.from_parquet(made.to_parquet(), made.spec, scoring_only=True)
    entry, truth = entry_for(download(made, "test.csv")), download(made, "solution.csv")
    scores = []
    for name, score in zip(EACH, (sk.roc_auc_score, sk.r2_score, sk.accuracy_score), strict=True):
        own = truth[truth[name].notna() & (truth.Usage == "Public")]
        scores.append(score(own[name], entry[name][own.index], sample_weight=own.get("Weight")))
    found = split.hidden().evaluate(read(split, entry).values).public.score
    assert found.score == pytest.approx(np.mean(scores))
    assert made.left_out == patients()[list(EACH)].isna().all(axis=1).sum()


def test_the_standard_error_agrees_with_a_bootstrap_though_errors_go_together():
    split = split_of(patients(2000), DATA, EACH, split={"hidden": 1000})
    predicted = read(split, entry_for(download(split, "test.csv"))).values
    outcome, rows = split.outcomes(split.test_positions()), np.arange(1000)
    draws = np.random.default_rng(0).integers(0, 1000, (400, 1000))
    again = [split.metric.row_values(outcome[d], predicted[d]).mean() for d in draws]
    found = tally(split.metric, Part.of(rows, outcome, rows), predicted).score
    assert found.se == pytest.approx(np.std(again), rel=0.1)


def test_one_metric_serves_all_outcomes_and_so_does_one_shown_beside_it():
    data = {"outcome": ["y", "z"]}
    split = split_of(points(), data, score={"metric": "rmse", "also": ["mae"]})
    truth = download(split, "solution.csv")[["y", "z"]]
    found = split.hidden().evaluate(np.ones(truth.shape)).overall.score
    assert found.score == pytest.approx(sk.root_mean_squared_error(truth, np.ones(truth.shape)))
    assert found.also["mae"]["score"] == pytest.approx((truth - 1).abs().mean().mean())
    assert read_spec(write_spec(split.spec).encode()) == split.spec
    with pytest.raises(BadInput, match=r"score\.also can't have MAE"):
        split_of(patients(), DATA, score={"metric": EACH, "also": ["mae"]})


def test_each_reference_is_what_it_would_be_for_each_outcome_alone():
    split = split_of(patients().dropna(), DATA, EACH)
    for reference in references_for(split.spec, split):
        together = predict_reference(reference, split)
        for found, own in zip(split.target.apart(together), split.by_outcome, strict=True):
            assert found == pytest.approx(predict_reference(reference, own))


def test_references_learn_from_the_rows_that_have_each_outcome():
    split = split_of(patients(), DATA, EACH)
    references, hidden = references_for(split.spec, split), split.hidden()
    constant, *models = (hidden.evaluate(predict_reference(r, split)).overall for r in references)
    assert all(model.score.score > constant.score.score + 0.3 for model in models)
    sample = read_predictions(write_file(split, "sample_submission.csv"), split.expected())
    assert sample.values == pytest.approx(predict_reference(references[0], split))
    assert fit_on_resplits(split, references[:2], splits=2).models[1].win_share == 1


def test_a_file_is_read_by_its_columns_names_and_each_fault_names_its_column():
    split = split_of(patients(), DATA, EACH)
    entry = entry_for(download(split, "test.csv"))
    tidy = entry.rename(columns={"y": ".pred_y", "size": "Size"})
    assert (read(split, tidy).values == read(split, entry).values).all()
    with pytest.raises(BadInput, match="There is none for “y”"):
        read(split, entry.drop(columns="y"))
    with pytest.raises(BadInput, match="Add it beside the columns of predictions"):
        read(split, entry.drop(columns="id"))
    with pytest.raises(BadInput, match="“y” and “pred_y” could each be"):
        read(split, entry.assign(pred_y=0))
    # Even where the hidden outcome is missing, or a rejection would say which those are.
    lacking = download(split, "solution.csv").y.isna()
    with pytest.raises(BadInput) as refusal:
        read(split, entry.assign(y=entry.y.mask(lacking), size="xl"))
    assert [problem.split(":")[0] for problem in refusal.value.problems] == [
        "For “y”",
        "For “size”",
    ]
    (hint,) = read(split, entry.assign(label=entry.label.round())).hints
    assert hint.startswith("For “label”: Every probability is 0 or 1")


def rain(**score):
    table = points().rename(columns={"y": "rain", "z": "rain max"}).assign(rain_lag=1)
    data = {"outcome": ["rain", "rain max"], "inputs": ["x", "rain_lag"]}
    return split_of(table, data, score=score)


@pytest.mark.parametrize(
    "spelling", ["{}_q{}", "{}.q{}", "q{1}_{0}", "{} {}", ".pred_{}_{}", "{}Q{}", "('{}', {})"]
)
def test_quantiles_are_found_however_their_names_hold_the_outcomes(spelling):
    split = rain(metric="pinball", quantiles=[0.1, 0.5, 0.9], also=["mae"])
    assert list(download(split, "sample_submission.csv"))[3:5] == ["rain_q0.9", "rain max_q0.1"]
    names = [spelling.format(name, q) for name in ("rain", "Rain.max") for q in (0.1, 0.5, 0.9)]
    entry = download(split, "test.csv").assign(**dict(zip(names, range(6), strict=True)))
    found = read(split, entry.iloc[:, ::-1])
    assert (found.values == np.arange(6)).all()
    truth = download(split, "solution.csv")[["rain", "rain max"]]
    also = split.hidden().evaluate(found.values).overall.score.also
    assert also["mae"]["score"] == pytest.approx((truth - [1, 4]).abs().mean().mean())
    with pytest.raises(BadInput, match=r"For “rain”: .* no column “q0.9”.* “rain_q0.9”"):
        read(split, entry.drop(columns=names[2]))


def test_intervals_are_read_as_r_names_them_and_have_their_coverage_and_width():
    split = rain(metric="interval")
    columns = {"rain.fit": 1, "rain.lwr": -1, "rain.upr": 2, "lower_rain_max": 0, "rain_max_hi": 1}
    entry = download(split, "test.csv").assign(**columns)
    values, truth = read(split, entry).values, download(split, "solution.csv")
    assert values[0].tolist() == [-1, 1, 2, 0, 0.5, 1]
    also = split.hidden().evaluate(values).overall.score.also
    held = truth.rain.between(-1, 2).mean() + truth["rain max"].between(0, 1).mean()
    assert (also["coverage"]["score"], also["width"]["score"]) == pytest.approx((held / 2, 2))
    with pytest.raises(BadInput, match=r"For “rain max”: .* “lower_rain_max” and “rain_max_hi”"):
        read(split, entry.assign(rain_max_hi=-1))
    (hint,) = read(split, entry.assign(rain_se=7, **{"rain.fit": entry.x * 2})).hints[-1:]
    assert hint.endswith("“rain_se” was ignored.")
    assert not rain(metric={"rain": "interval", "rain max": "mae"}).spec.score.also_metrics


def test_lists_of_different_lengths_stand_beside_other_kinds():
    table = patients().assign(tags=lambda rows: items(rows.x), tag=lambda rows: rows["size"])
    each = {"tag": "map_at_k", "y": "r2", "tags": "map_at_k", "size": "auc"}
    split = split_of(table, {**DATA, "outcome": list(each)}, score={"metric": each, "k": 2})
    for reference in references_for(split.spec, split):
        predicted = predict_reference(reference, split)
        scores, rows = [], split.test_rows()
        for part, said in zip(split.target.parts, split.target.apart(predicted), strict=True):
            own = rows.dropna(subset=part.outcome)
            scores.append(part.metric.row_values(part.encode(own), said[own.index]).mean())
        files = write_file(split, "solution.csv"), file_of(split, predicted)
        found = score_files(*files, definition=write_spec(split.spec).encode())
        assert found["score"] == pytest.approx(np.mean(scores))


def test_tiny_probabilities_of_the_first_class_keep_their_order():
    table = points().assign(other=lambda rows: np.where(rows.z > 0, "yes", "no"))
    score = {"metric": "average_precision", "positive": "no"}
    split = split_of(table, {"outcome": ["label", "other"]}, score=score)
    test = download(split, "test.csv")
    said = 1e-20 * np.exp(-test.x)
    values = read(split, test.assign(label=said, other=said)).values
    assert next(split.target.apart(values))[:, 0] == pytest.approx(said, abs=0)


@pytest.mark.parametrize(("sparse", "shown"), [("Private", ["public"]), ("Public", [])])
def test_no_own_score_rests_on_a_few_rows_or_follows_from_others(sparse, shown):
    table = points().assign(part=lambda rows: np.resize(["Train", "Public", "Private"], len(rows)))
    table.loc[table.index[table.part == sparse][4:], "z"] = np.nan
    sections = {"split": {"kind": "column", "column": "part"}}
    split = split_of(table, {"outcome": ["y", "z"]}, "mae", **sections)
    found = discreet_scores(split.target, split.hidden(), np.zeros((len(split.test_rows()), 2)))
    assert [part for part, scores in found.items() if scores] == shown
    for part in shown:
        misses = table.query("part == 'Public'").z.abs()
        assert (found[part]["z"].score, found[part]["z"].se) == pytest.approx(
            (misses.mean(), misses.sem())
        )


def test_a_correction_gives_all_of_a_rows_outcomes():
    split = split_of(patients(), DATA, EACH)
    name = download(split, "solution.csv").id[0]
    for text in ("yes, , m", "yes\tNA\tm", "yes;;m"):
        row = download(corrected(split, {name: text}), "solution.csv").iloc[0]
        assert (row.label, np.isnan(row.y), row["size"]) == ("yes", True, "m")
    with pytest.raises(BadInput, match="its values of label, y and size"):
        corrected(split, {name: "3"})
    with pytest.raises(BadInput, match="a finite number for “y”"):
        corrected(split, {name: "yes, tall, m"})


def test_a_leak_of_any_one_outcome_is_found():
    table = patients().assign(copy=lambda rows: 3 * rows.y)
    (leak,) = find_leaks(
        table,
        split_of(
            table,
            {"outcome": ["size", "y"], "inputs": ["x", "copy"]},
            {"size": "accuracy", "y": "r2"},
        ),
    )
    assert leak.message.startswith("“y” can be read almost exactly from “copy”")
    split, alone = split_of(table, DATA, EACH), split_of(table, {"inputs": ["x", "z"]}, seed=2)
    assert earlier.outcomes_given_away(alone, ["train.csv"], split) > 50
    assert earlier.outcomes_given_away(split, ["train.csv"], alone) > 50


@pytest.mark.parametrize(
    ("data", "metric", "problem"),
    [
        ({"outcome": ["y", "y"]}, "mse", "names “y” more than once"),
        ({"outcome": []}, "mse", "data.outcome must be a column's name in quotes, or a list"),
        ({"outcome": ["y", "x"]}, "mse", "“x” can't also be in data.inputs"),
        ({"outcome": ["y", "z"], "truth": "w"}, "mse", "can't be used with several"),
        ({"outcome": ["y", "z"]}, {"y": "mse"}, "no metric for the outcome “z”"),
        ({"outcome": "y"}, {"y": "mse", "z": "mse"}, "“z”, which is not in data.outcome"),
        ({"outcome": ["y", "z"]}, {"y": "mse", "z": "best"}, "score.metric must be"),
        ({"outcome": ["y", "label"]}, {"y": "mse", "label": "auc"}, "can't average AUC"),
        ({"outcome": ["size_m", "size"]}, "log_loss", "two columns called “size_m”"),
        ({"outcome": ["y", "label"]}, "mse", "“label” holds text"),
        ({"outcome": ["y", "none"]}, "mse", "“none” has no value in the training rows"),
    ],
)
def test_what_cannot_be_averaged_is_refused(data, metric, problem):
    with pytest.raises(BadInput, match=problem):
        split_of(patients().assign(none=np.nan, size_m=patients().label), data, metric)


def test_an_outcome_that_would_hardly_count_gets_a_warning():
    table, data = points().assign(z=lambda rows: 1000 * rows.z), {"outcome": ["y", "z"]}
    (warning,) = find_warnings(split_of(table, data, "rmse"))
    assert "“y” will hardly count" in warning.message
    assert not find_warnings(split_of(table, data, "r2"))
    assert not find_warnings(split_of(points(), data, "rmse"))


def test_a_list_of_one_is_that_outcome():
    assert define({"outcome": ["y"]}) == define()
    assert define(metric={"y": "mae"}).metric == define(metric="mae").metric


def test_holdout_score_agrees_with_the_server_on_its_solution_file():
    split = split_of(patients(), {**DATA, "weight": "w"}, EACH)
    entry = entry_for(download(split, "test.csv"))
    files = write_file(split, "solution.csv"), entry.to_csv(index=False).encode()
    found = score_files(*files, definition=write_spec(split.spec).encode())
    wanted = split.hidden().evaluate(read(split, entry).values).private.score
    assert (found["private"]["score"], found["private"]["se"]) == pytest.approx(
        (wanted.score, wanted.se)
    )
    assert (found["metric"], found["weight"]) == ("auc+r2+accuracy", "Weight")


@pytest.mark.parametrize(
    ("solution", "predictions", "score"),
    [
        (b"id,a,b\n1,0,0\n2,0,0\n", b"id,b,a\n2,3,1\n1,3,1\n", 2),
        (b"id,a,b,Weight\n1,0,0,3\n2,0,0,1\n", b"id,a,b\n1,0,0\n2,4,12\n", 2),
        (b"id,a,Weight\n1,0,3\n2,0,1\n", b"id,a\n1,0\n2,4\n", 1),
        # Inputs, which may be copied into the predictions or be called weight.
        (b"id,a,b\n1,0,5\n2,0,6\n", b"id,a,b\n2,1,6.0\n1,1,5.0\n", 1),
        (b"id,a,b,weight\n1,0,5,3\n2,0,6,1\n", b"id,a\n1,0\n2,4\n", 2),
    ],
)
def test_without_a_definition_holdout_score_finds_outcomes_and_weights(
    solution, predictions, score
):
    assert score_files(solution, predictions, "mae")["score"] == pytest.approx(score)


@pytest.mark.parametrize(
    ("solution", "definition", "problem"),
    [
        (b"id,a,Weight\n1,0,-1\n2,0,1\n", b"", "The weight of id “1” is “-1”"),
        (b"id,a,Weight\n1,0,0\n2,0,0\n", b"", "All the scored rows have the weight 0"),
        (b"id,a\n1,0\n2,0\n", b"data.weight = 'w'", "It has no column “w”"),
        (b"id,a\n1,0\n2,0\n", b"data.outcome = ['a', 'b']", "It has no column “b”"),
        (b"id,a,b\n1,0,\n2,0,\n", b"data.outcome = ['a', 'b']", "no value of “b”"),
    ],
)
def test_holdout_score_refuses_a_solution_that_lacks_them(solution, definition, problem):
    with pytest.raises(BadInput, match=problem):
        score_files(solution, b"id,a\n1,0\n2,4\n", definition=definition)


def test_holdout_score_finds_outcomes_that_have_several_columns_each():
    files = b"id,a,b\n1,0,0\n2,0,0\n", b"id,a_lwr,a_upr,b_lwr,b_upr\n1,-1,1,0,4\n2,-1,1,0,4\n"
    found = score_files(*files, "interval")
    assert [own["score"] for own in found["by_outcome"].values()] == [2, 4]


def test_holdout_score_says_which_columns_it_left_unused():
    found = score_files(b"id,a,b,Weight\n1,0,0,3\n2,0,0,1\n", b"id,a\n1,0\n2,4\n")
    assert found["unused"] == ["b", "Weight"]
