"""`refit` and `submit`, in both languages, with functions as students write and miswrite them."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.support.student import Student, printed_scores
from tests.support.tables import line_table

pytestmark = pytest.mark.integration

STARTERS = ["notebook", "document"]
DATA = {"outcome": "y", "inputs": ["x"], "train_only": ["kind"]}
POLYNOMIALS = {
    "notebook": """
import numpy as np
def curve(train, test, degree):
    assert list(test) == ['id', 'x'] and list(train) == ['id', 'x', 'kind', 'y']
    assert not set(train.id) & set(test.id)
    fit = np.polyfit(train.x, train.y, degree)
    train['y'] = test['more'] = 0
    rows = test.sort_values('x')
    return rows.x.map(np.poly1d(fit))
for degree in np.arange(1, 3):
    refit(curve, degree=degree)
submit(curve, degree=2)
""",
    "document": """
curve <- function(train, test, degree) {
  stopifnot(names(test) == c("id", "x"), "kind" %in% names(train), !train$id %in% test$id)
  predict(lm(y ~ poly(x, degree), train), test[order(test$x), ])
}
for (degree in 1:2) refit(curve, degree = degree)
submit(curve, degree = 2)
""",
}
SLIPS = [  # in Python, in R, and what is said
    ("1 / 0", "stop('no')", "slip failed on split 1, with"),
    ("test['y']", "eval(quote(kind), test)", "Only train has the column"),
    ("None", "NULL", "a prediction for each row of test"),
    ("object()", "lm(y ~ x, train)", "a prediction for each row of test"),
    ("train.y", "train$y", "There are 96 predictions for 104 rows"),
    ("test[['x', 'x']].to_numpy()", "cbind(test$x, test$x)", "has 2 values, and needs 1: y"),
    ("test.x.shift()", "c(NA, test$x[-1])", "for 1 of 104 rows"),
    ("test.assign(id='a', y=1)", "data.frame(id = 'a', y = test$x)", "doesn't hold the ids"),
    ("test.sort_values('x', inplace=True) or test.x.to_numpy()", None, "changed the rows of test"),
]
TRY = {
    "notebook": "def slip(train, test): return {}\ntry: refit(slip)\n"
    "except Exception as error: print('Said:', error)\n",
    "document": "slip <- function(train, test) {}\n"
    "tryCatch(refit(slip), error = function(e) cat('Said:', conditionMessage(e)))\n",
}


@pytest.fixture(scope="module")
def ada(server, tmp_path_factory):
    return Student(server, tmp_path_factory.mktemp("student"))


@pytest.mark.parametrize("starter", STARTERS)
def test_a_loop_over_a_setting_scores_as_numpy_does_and_slips_get_plain_words(ada, starter):
    slug = f"{starter}-loop"
    ada.open(line_table(), slug, data=DATA, rules={"refits": 5, "total_limit": 5})
    slips = [(slip[STARTERS.index(starter)], slip[2]) for slip in SLIPS]
    slips = [(code, said) for code, said in slips if code]
    tries = "".join(TRY[starter].format(code) for code, _ in slips)
    output = getattr(ada, starter)(slug, then=POLYNOMIALS[starter] + tries)

    train, folds = (ada.remote.download(name, slug) for name in ("train.csv", "folds.csv"))
    refits = ada.refits(slug)[1:]
    assert [refit["settings"] for refit in refits] == [{"degree": 1}, {"degree": 2}]
    for degree, refit in enumerate(refits, 1):
        errors = []
        for _, role in folds.filter(like="split_").items():
            fit, check = train[role == "fit"], train[role == "check"]
            errors += list(check.y - np.polyval(np.polyfit(fit.x, fit.y, degree), check.x))
        assert refit["cv"]["score"] == pytest.approx(np.mean(np.square(errors)))
    last = ada.submissions(slug)[-1]
    assert (last["note"], last["settings"]) == ("curve", {"degree": 2})
    assert [refit["submission"] for refit in refits] == [None, last["id"]]
    assert f"{ada.url}/c/{slug}/refits/" in output
    for (_, expected), said in zip(slips, re.findall(r"Said: (.*)", output), strict=True):
        assert expected in said


RARE = {
    "script": """
import pandas as pd
from sklearn.preprocessing import OneHotEncoder
def dummies(train, test):
    x, new = (pd.get_dummies(rows[['kind']]) for rows in (train, test))
    return LinearRegression().fit(x, train.y).predict(new)
def encoder(train, test):
    return OneHotEncoder().fit(train[['kind']]).transform(test[['kind']]).toarray()[:, 0]
for method in dummies, encoder:
    try: refit(method)
    except Exception as error: print(error)
""",
    "document": """
direct <- function(train, test) predict(lm(y ~ kind, train), test)
tryCatch(refit(direct), error = function(e) cat(conditionMessage(e)))
""",
}


@pytest.mark.parametrize("starter", RARE)
def test_a_category_that_a_split_lacks_is_named_with_the_way_out(ada, starter):
    table = line_table(60).assign(kind=["Oceania", *["Asia", "Europe"] * 29, "Asia"])
    ada.open(
        table.assign(part=["Train"] * 40 + ["Public", "Private"] * 10),
        slug := f"{starter}-rare",
        data={"outcome": "y", "inputs": ["x", "kind"]},
        split={"kind": "column", "column": "part"},
        rules={"refits": 5},
    )
    output = getattr(ada, starter)(slug, then=RARE[starter])
    assert len(printed_scores(output, "cross-validated")) == 1  # the starter's own copes
    assert output.count("The category 'Oceania' of 'kind'") == 1 + (starter == "script")


@pytest.mark.parametrize(
    ("starter", "then"),
    [
        ("notebook", "refit(fit_predict); submit(fit_predict, test='next')"),
        ("document", "refit(fit_predict); submit(fit_predict, test = 'next')"),
    ],
)
def test_with_refits_off_a_team_submits_on_its_own_split_and_to_an_extra_test(ada, starter, then):
    ada.open(
        line_table().assign(year=[1, 1, 1, 2] * 50),
        slug := f"{starter}-off",
        data=DATA | {"where": {"year": 1}},
        split={"kind": "per_team"},
        rules={"refits": 0},
        extra_tests=[{"name": "next", "where": {"year": 2}}],
    )
    output = getattr(ada, starter)(slug, then=then)
    assert output.count("refits turned off") == 1
    assert printed_scores(output, "test_next.csv") == [ada.submissions(slug)[-1]["public"]["score"]]


@pytest.mark.parametrize("starter", STARTERS)
@pytest.mark.parametrize("metric", ["log_loss", "macro_f1"])
def test_a_split_may_lack_a_class(ada, starter, metric):
    x = np.random.default_rng(0).normal(size=120)
    y = np.where(np.arange(120) % 40 == 0, 10, np.where(x > 0, 2, 1))
    part = ["Train"] * 40 + ["Public"] * 40 + ["Private"] * 40
    ada.open(
        pd.DataFrame({"split": x, "y": y, "part": part}),
        slug := f"{starter}-lacking-{metric[:3]}",
        data={"outcome": "y", "inputs": ["split"]},
        score={"metric": metric},
        split={"kind": "column", "column": "part"},
        rules={"refits": 5},
    )
    assert len(printed_scores(getattr(ada, starter)(slug), "cross-validated")) == 1
