import io
import json

import pandas as pd
import pytest

from competition.core.errors import Refusal
from competition.organize.records.export_tables import submissions_table
from competition.submissions.method_settings import read_settings, settings_text
from competition.submissions.models import Submission
from tests.support.tables import as_csv, named


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, {}) for text in ("", " ", "{}")),
        *(
            (text, {"k": 5})
            for text in ('{"k": 5.0}', "k = 5", "k=5,", "k: 5", "k <- 5", "{'k': 5}", "{“k”: 5}")
        ),
        ("k=5 scale=TRUE; kernel = rbf", {"k": 5, "kernel": "rbf", "scale": True}),
        ("alpha = 0,5, max.depth = None", {"alpha": 0.5, "max.depth": None}),
        ("λ = −.5\nrate = 1e-3", {"rate": 0.001, "λ": -0.5}),
        ('layers = [10, 5], f = "y ~ x, k = 2"', {"f": "y ~ x, k = 2", "layers": [10, 5]}),
        ("f = poly(x, degree = 2), code = '007'", {"code": "007", "f": "poly(x, degree = 2)"}),
        ('{"tree": {"depths": [1, 2]}, "a": "true"}', {"a": "true", "tree": {"depths": [1, 2]}}),
    ],
)
def test_settings_are_read_as_typed_and_shown_so_that_they_read_back(text, expected):
    assert json.dumps(read_settings(text)) == json.dumps(expected)
    assert read_settings(settings_text(expected)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "Write settings as") for text in ("5", "[1]", "knn", "knn, k = 5", '{"k": 5')),
        ("k =", "no value"),
        ("k = 5, standardized", "more than one value"),
        ("trees = 1,000", "two ways"),
        ("k = 1, k = 2", "twice"),
        ('{"k": 1, "k": 2}', "twice"),
        ('{"k": NaN}', "finite"),
        ("k = 1e999", "finite"),
        ('{"k": "\\u0000"}', "plain text"),
        ('{"\\ud800": 1}', "plain text"),
        ('{"": 1}', "name has"),
        ('{"k": [[[1]]]}', "no deeper"),
        ("k = " + "[" * 490 + "]" * 490, "no deeper"),
        ("k = " + "x" * 1000, "1,000 characters"),
        (" ".join(f"k{n}=1" for n in range(21)), "20 settings"),
    ],
    ids=lambda value: value[:20],
)
def test_unclear_or_oversized_settings_are_refused_with_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_settings(text)


def test_settings_reach_the_api_the_history_and_the_export(room):
    room.open()
    ada = room.student("ada")
    sample = ada.download("sample_submission.csv")
    assert ada.upload(sample, settings="five").status_code == 400
    assert not Submission.objects.exists()
    assert ada.submit(sample, settings='{"k": 5}')["settings"] == {"k": 5}
    typed = {"file": named("p.csv", as_csv(sample)), "settings": "k = 7, by = <b>"}
    page = ada.pages.post("/c/line/submit/", typed, follow=True).text
    assert "· k = 5" in page
    assert "· by = &quot;&lt;b&gt;&quot;, k = 7" in page
    table = submissions_table(room.organizer.access(), list(Submission.objects.order_by("pk")))
    exported = pd.read_csv(io.BytesIO(table)).settings.map(json.loads)
    assert list(exported) == [{"k": 5}, {"by": "<b>", "k": 7}]
