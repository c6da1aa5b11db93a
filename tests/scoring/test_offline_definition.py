"""`holdout score --definition`."""

import json

import pytest

from competition.site.cli import score

SOLUTION = "id,y,Usage\n1,ok,Public\n2,fraud,Public\n3,fraud,Private\n4,ok,Private\n"
LABELS = "id,y\n1,fraud\n2,fraud\n3,ok\n4,ok\n"
COSTS = """
slug = "other keys are no concern of it"
[score]
metric = "cost"
costs = { fraud = { ok = 20 }, ok = { fraud = 4 } }
positive = "fraud"
also = ["f1", "accuracy"]
"""


@pytest.fixture
def run(tmp_path, capsys):
    def run(definition, *options, predictions=LABELS):
        paths = [tmp_path / name for name in ("solution.csv", "predictions.csv", "c.toml")]
        for path, text in zip(paths, (SOLUTION, predictions, definition), strict=True):
            path.write_text(text)
        score([str(paths[0]), str(paths[1]), "--definition", str(paths[2]), *options])
        return capsys.readouterr().out

    return run


def test_the_definition_gives_the_metric_its_keys_and_the_further_scores(run):
    result = json.loads(run(COSTS, "--json"))
    assert (result["metric"], result["score"], result["public"]["score"]) == ("cost", 6, 2)
    assert result["public"]["also"]["f1"]["score"] == pytest.approx(2 / 3)
    assert result["private"]["also"]["accuracy"] == {"score": 0.5, "se": 0.5}
    assert "accuracy 0.500 ± 0.289" in run(COSTS)


def test_a_further_score_that_a_file_leaves_undefined_is_said_to_be(run):
    definition = '[score]\nmetric = "auc"\nalso = ["brier", "accuracy", "average_precision"]'
    chances = json.loads(run(definition, "--json", predictions="id,y\n1,.9\n2,.2\n3,.6\n4,.7\n"))
    assert chances["also"]["accuracy"]["score"] == 0.75
    printed = run(definition, predictions="id,y\n1,9\n2,-2\n3,1\n4,7\n")
    assert "Brier score is undefined" in printed and "average precision 1" in printed


@pytest.mark.parametrize(
    ("definition", "complaint"),
    [
        ("[score", "not valid TOML"),
        ('metric = "accuracy"', "metric is not a key of a definition"),
        ("score = 3", "score must be a table"),
        ('[score]\nmetric = "cost"', "score.costs is missing"),
        ('[score]\nmetric = "accuracy"\nalso = ["auc"]', "score.also can't have AUC"),
    ],
)
def test_a_faulty_definition_is_named(run, definition, complaint):
    with pytest.raises(SystemExit, match=complaint):
        run(definition)
