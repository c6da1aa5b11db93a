"""Every starter, as downloaded, run against a live server."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scoring.metrics import METRICS
from tests.support.services import program
from tests.support.student import Student, printed_scores
from tests.support.tables import (
    baskets,
    competition_files,
    definition,
    line_table,
    named,
    ward_table,
)
from tests.support.zips import photographs, zipped

pytestmark = pytest.mark.integration

X, KIND, DAY, ID = 'size "in" m²', "it's a `kind`\n```\n{{< x >}}", "day\\1, #2", "the id"
OUTCOME, NOTES = "`r stop()` <y>", "y"
LABELS = np.array(["007", 'très "haut"', "NA"])
PARAMETERS = {
    "formula": {"loss": "log(y / p)^2"},
    "cost": {"costs": {"007": {'très "haut"': 1.5, "007": -1}, 'très "haut"': {"007": 4}}},
}
CASES = [
    *((name, 0) for name, metric in METRICS.items() if metric.predicts == "number"),
    *[("accuracy", 3), ("log_loss", 3), ("brier", 2), ("auc", 2)],
    *[("macro_f1", 3), ("cost", 3)],
]


def awkward_table(classes, amounts=False):
    """With gaps, dates, kept ids, and a category that only hidden rows have."""
    table = line_table(240)
    table.y = np.exp(table.y / 5) if amounts else table.y
    outcome = LABELS[pd.qcut(table.y, classes, labels=False)] if classes else table.y
    return pd.DataFrame(
        {
            ID: [f"{n:03}" for n in table.index],
            X: table.x.mask(table.index % 41 == 0),
            KIND: table.kind.mask(table.index % 17 == 0).mask(table.index > 232, "unseen"),
            DAY: pd.date_range("2024-01-01", periods=240, freq="25h").where(table.index % 50 > 0),
            NOTES: [f"note {n}" for n in table.index],
            OUTCOME: outcome,
            "part": ["Train"] * 160 + ["Public", "Private"] * 40,
        }
    )


def open_awkward(ada, slug, metric, classes):
    ada.open(
        awkward_table(classes, amounts=METRICS[metric].fitting.name not in ("squares", "absolute")),
        slug,
        title='"A" `r stop()`\n```{r}\nstop()\n```',
        data={"outcome": OUTCOME, "inputs": [X, KIND, DAY, NOTES], "id": ID},
        score={"metric": metric, **PARAMETERS.get(metric, {})},
        split={"kind": "column", "column": "part"},
        reading={"types": {OUTCOME: "text"} if classes else {}},  # “NA” is a class
        references=[{"name": "Baseline", "model": "constant"}],
    )


@pytest.fixture(scope="module")
def ada(server, tmp_path_factory):
    return Student(server, tmp_path_factory.mktemp("student"))


@pytest.mark.parametrize("starter", ["notebook", "document"])
@pytest.mark.parametrize(("metric", "classes"), CASES)
def test_a_starter_matches_the_baseline_then_beats_it(ada, starter, metric, classes):
    slug = f"{starter}-{metric}".replace("_", "-")
    open_awkward(ada, slug, metric, classes)
    output = getattr(ada, starter)(slug)
    baseline, line = printed_scores(output)
    assert [baseline, line] == [row["public"]["score"] for row in ada.submissions(slug)]
    assert baseline == ada.reference(slug, "Baseline")
    assert METRICS[metric].sign * (line - baseline) < 0
    [refit] = ada.refits(slug)
    assert refit["submission"] == ada.submissions(slug)[-1]["id"]
    assert printed_scores(output, "cross-validated") == pytest.approx([refit["cv"]["score"]])


RARE, EVEN = {"ok": 0.97, "fraud": 1}, {"no": 0.5, "yes": 1}  # each class's upper quantile
GRADED = {"low": 0.7, "mid": 0.93, "high": 1}


@pytest.mark.parametrize("starter", ["notebook", "document"])
@pytest.mark.parametrize(
    ("name", "classes", "score"),
    [
        ("rare", RARE, {"metric": "f1", "positive": "fraud"}),
        ("even", EVEN, {"metric": "f1"}),
        ("middle", GRADED, {"metric": "f1", "positive": "mid"}),
        ("macro", GRADED, {"metric": "macro_f1"}),
        ("mcc", RARE, {"metric": "mcc"}),
        ("kappa", GRADED, {"metric": "quadratic_kappa", "order": list(GRADED)}),
        ("balanced", RARE, {"metric": "balanced_accuracy"}),
        ("cost", RARE, {"metric": "cost", "costs": {"fraud": {"ok": 25}, "ok": {"fraud": 1}}}),
        ("first", RARE, {"metric": "average_precision", "positive": "fraud"}),
        ("second", EVEN, {"metric": "average_precision"}),
    ],
)
def test_on_a_weak_signal_a_starter_gains_most_of_what_the_reference_does(
    ada, starter, name, classes, score
):
    x, noise = np.random.default_rng(0).normal(size=(2, 6000))
    y = pd.qcut(x / 2 + noise, [0, *classes.values()], labels=list(classes))
    ada.open(
        pd.DataFrame({"x": x, "y": y}),
        slug := f"{starter}-weak-{name}",
        data={"outcome": "y", "inputs": ["x"]},
        score=score,
        split={"hidden": 4000, "seed": 1},
        references=[{"name": "Flat", "model": "constant"}, {"name": "Line", "model": "linear"}],
    )
    baseline, model = printed_scores(getattr(ada, starter)(slug))
    assert baseline == ada.reference(slug, "Flat")
    assert (model - baseline) / (ada.reference(slug, "Line") - baseline) > 0.7


@pytest.mark.parametrize("starter", ["notebook", "document"])
@pytest.mark.parametrize(
    ("table", "score"),
    [
        (line_table, {"metric": "pinball", "quantiles": [0.1, 0.5, 0.9]}),
        (line_table, {"metric": "interval", "level": 0.9}),
        (baskets, {"metric": "map_at_k", "k": 3}),
    ],
)
def test_a_starter_of_several_values_for_each_row_beats_its_baseline(ada, starter, table, score):
    slug = f"{starter}-{score['metric']}"
    ada.open(table(), slug, score=score)
    baseline, model = printed_scores(getattr(ada, starter)(slug))
    assert not ada.submissions(slug)[-1]["hints"]
    assert [refit["status"] for refit in ada.refits(slug)] == ["scored"]
    assert METRICS[score["metric"]].sign * (model - baseline) < 0


@pytest.mark.parametrize("starter", ["notebook", "document"])
def test_a_starter_spends_a_scarce_attempt_on_the_line_which_equals_the_reference(ada, starter):
    slug = f"{starter}-scarce"
    ada.open(slug=slug, rules={"total_limit": 1})
    assert printed_scores(getattr(ada, starter)(slug)) == [ada.reference(slug, "Straight line")]


@pytest.mark.parametrize("starter", ["notebook", "document"])
def test_a_starter_says_when_a_score_is_withheld_or_the_limit_is_reached(ada, starter):
    slug = f"{starter}-blind"
    ada.open(slug=slug, rules={"daily_limit": 1, "feedback": "blind"})
    output = getattr(ada, starter)(slug)
    assert "Its score is withheld" in output
    assert printed_scores(output) == []
    slug = f"{starter}-spent"
    ada.open(slug=slug, rules={"daily_limit": 1})
    ada.remote.submit(ada.remote.download("sample_submission.csv", slug), slug)
    assert "was refused: Your team has reached the daily limit" in getattr(ada, starter)(slug)
    assert [refit["submission"] for refit in ada.refits(slug)] == [None]


@pytest.mark.parametrize(
    ("starter", "slip"),
    [("notebook", "submit(['a'] * 80)"), ("document", "submit(rep('a', 80))")],
)
def test_a_starter_takes_useless_inputs_and_prints_a_rejected_files_problems(ada, starter, slip):
    table = line_table().assign(same="a", one=1, flag=[True, False] * 100, key=range(200))
    table = table.assign(
        rare=table.x.where(table.index > 190), part=["Train"] * 120 + ["Public", "Private"] * 40
    )
    table = table.rename(columns={"kind": "two\r\nlines", "flag": "...", "same": "NA"})
    inputs = [name for name in table if name not in ("y", "part")]
    ada.open(
        table,
        slug := f"{starter}-slip",
        data={"outcome": "y", "inputs": inputs, "id": "key"},
        split={"kind": "column", "column": "part"},
    )
    output = getattr(ada, starter)(slug, then=slip)
    baseline, line = printed_scores(output)
    assert line < baseline / 10
    assert ada.submissions(slug)[-1]["problems"][0] in output


@pytest.mark.parametrize("language", ["Python", "R", "curl"])
@pytest.mark.parametrize(("metric", "classes"), [("mse", 0), ("accuracy", 3)])
def test_the_lines_to_copy_submit_and_print_the_score(ada, language, metric, classes):
    slug = f"{language.lower()}-{metric}"
    open_awkward(ada, slug, metric, classes)
    numbers = re.findall(r"\d+\.\d+", ada.snippet(slug, language))
    [sent] = ada.submissions(slug)
    assert sent["public"]["score"] in map(float, numbers)
    assert (sent["public"]["score"] == ada.reference(slug, "Baseline")) == (language == "curl")


def test_python_asks_for_a_token_that_is_not_set(ada):
    ada.open(slug="asked")
    ada.snippet("asked", "Python", token="", typed=f"{ada.remote.token}\n")
    assert [row["status"] for row in ada.submissions("asked")] == ["scored"]


@pytest.mark.parametrize("starter", ["notebook", "document"])
def test_with_no_inputs_a_starter_sends_the_best_constant(ada, starter):
    slug = f"{starter}-constant"
    ada.open(
        slug=slug,
        data={"outcome": "y", "inputs": []},
        score={"metric": "mae"},
        references=[{"name": "Baseline", "model": "constant"}],
    )
    assert printed_scores(getattr(ada, starter)(slug)) == [ada.reference(slug, "Baseline")]


@pytest.mark.parametrize("starter", ["notebook", "document"])
@pytest.mark.parametrize(
    "metrics",
    [
        {"troponin": "auc", "lactate": "accuracy", "pulse": "r2", "tags": "map_at_k"},
        {"stay": "rmsle", "pulse": "rmse"},
        {"stay": "interval", "pulse": "pinball", "band": "log_loss"},
    ],
    ids=["classes", "amounts", "columns"],
)
def test_a_starter_fits_each_of_several_outcomes(ada, starter, metrics):
    slug, table = f"{starter}-outcomes-{len(metrics)}", ward_table()
    table["band"] = pd.qcut(table.age + table.index % 30, 3, labels=[*LABELS[:2], "c"])
    table["tags"] = [f"age{age // 25:.0f} day{row % 5 // 4}" for row, age in enumerate(table.age)]
    data = {"outcome": list(metrics), "inputs": ["age", "fever", "ward"]}
    keys = {4: {"k": 2}, 3: {"quantiles": [0.1, 0.9]}}.get(len(metrics), {})
    references = [{"name": "Baseline", "model": "constant"}]
    ada.open(table, slug, data=data, score={"metric": metrics, **keys}, references=references)
    baseline, line = printed_scores(getattr(ada, starter)(slug))
    assert baseline == ada.reference(slug, "Baseline")
    assert METRICS[metrics["pulse"]].sign * (line - baseline) < 0
    assert [refit["status"] for refit in ada.refits(slug)] == ["scored"]


@pytest.mark.parametrize("starter", ["notebook", "document"])
def test_several_outcomes_under_f1_get_their_rare_class_named(ada, starter):
    x, *noise = np.random.default_rng(0).normal(size=(3, 4000))
    table = pd.DataFrame({"x": x, "a": x / 2 + noise[0] > 2, "b": noise[1] - x / 2 > 2})
    ada.open(
        table.astype({"a": int, "b": int}),
        slug := f"{starter}-rare-outcomes",
        data={"outcome": ["a", "b"], "inputs": ["x"]},
        score={"metric": "f1"},
        split={"hidden": 2000, "seed": 1},
        references=[{"name": "Flat", "model": "constant"}, {"name": "Line", "model": "linear"}],
    )
    baseline, model = printed_scores(getattr(ada, starter)(slug))
    assert (model - baseline) / (ada.reference(slug, "Line") - baseline) > 0.7


@pytest.mark.parametrize("starter", ["notebook", "document"])
def test_a_time_that_is_the_id_gives_the_starter_its_trend(ada, starter):
    times = pd.date_range("2024-01-01", periods=200, freq="12h")
    table = pd.DataFrame(
        {"when": times, "y": np.arange(200) + np.random.default_rng(0).random(200)}
    )
    ada.open(
        table,
        slug := f"{starter}-forecast",
        data={"outcome": "y", "inputs": [], "id": "when"},
        split={"kind": "time", "column": "when"},
        references=[{"name": "Trend", "model": "trend"}],
    )
    output = getattr(ada, starter)(slug)
    assert printed_scores(output)[1] == pytest.approx(1 / 12, rel=0.5)
    assert printed_scores(output, "cross-validated") == pytest.approx([1 / 12], rel=1)


def test_quarto_renders_the_document_with_its_scores_and_an_awkward_title(ada):
    open_awkward(ada, "quarto", "mse", 0)
    (ada.folder / "quarto.qmd").write_text(ada.fetch("quarto", "r.qmd"))
    # conda-forge's Quarto finds its parts by variables that activation sets.
    prefix = Path(program("quarto")).parents[1]
    ada.run("micromamba", "run", "--prefix", prefix, "quarto", "render", "quarto.qmd")
    page = (ada.folder / "quarto.html").read_text()
    text = html.unescape(re.sub(r"<[^>]*>", "", page))
    assert printed_scores(text) == [row["public"]["score"] for row in ada.submissions("quarto")]
    assert printed_scores(text, "cross-validated") == pytest.approx(
        [ada.refits("quarto")[0]["cv"]["score"]]
    )
    assert "`r stop()`" in html.unescape(re.search(r"<title>(.*)</title>", page)[1])
    assert ada.remote.token not in page


def pictures():
    files = photographs(240) | {"pizza/IMG_0.png": b"cut short"}
    return pd.DataFrame({"f": list(files), "y": [name[:5] for name in files]}), files, {}


def logs():
    """Named by kept ids, which lack the extension."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"f": [f"{n:03}" for n in range(240)], "y": rng.choice(["a", "b"], 240)})
    files = {
        f"{name}.xml": f"<log n='{name}'><{'öffnet' if y == 'a' else 'löscht'}/></log>".encode()
        for name, y in table.values
    }
    return table, files, {"id": "f"}


@pytest.mark.parametrize("starter", ["notebook", "document"])
@pytest.mark.parametrize("kind", [pictures, logs])
def test_a_starter_learns_from_the_files_alone(ada, starter, kind):
    table, files, keys = kind()
    slug, data = f"{starter}-{kind.__name__}", {"outcome": "y", "files": "f", **keys}
    fields = definition(slug, data=data, score={"metric": "accuracy"}, rules={"refits": 2})
    del fields["references"]
    sent = competition_files(table, fields) | {"files": named("f.zip", zipped(files))}
    leaks = ada.teacher.post("/competitions", files=sent).json()["leaks"]
    ada.teacher.post(f"/competitions/{slug}/open", json={"accept": leaks})
    baseline, model = printed_scores(getattr(ada, starter)(slug))
    assert baseline < 0.7 and model > 0.9
    assert [refit["status"] for refit in ada.refits(slug)] == ["scored"]
