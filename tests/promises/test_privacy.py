"""Before the reveal, nothing that a student can see depends on a private outcome.

The same term is played twice, with the same clock and the same random draws. The second time,
every private outcome and weight is different. All that the student was sent must be the same.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pytest
import scipy.stats  # noqa: F401 (importing it draws random bytes, which must not happen in a term)
from django.core.cache import cache
from django.core.management import call_command

from competition.definition.hidden import _solution
from competition.submissions import teams
from tests.support.classroom import Classroom, work
from tests.support.gradebooks import post_rules
from tests.support.marks import slow_but_for
from tests.support.refits import refitted, upload_refit
from tests.support.routes import address, routes
from tests.support.tables import line_predictions, line_table, named

FILES = [
    "train.csv",
    "test.csv",
    "folds.csv",
    "test_later.csv",
    "sample_submission.csv",
    "solution.csv",
    "solution_later.csv",
    "kinds.csv",
    "source.csv",
    "answer.csv",
]
QUERIES = ["", "?board=final", "?board=splits", "?board=public&offset=1&limit=2", "?team=ada"]
GRADING = [
    {"kind": "reach", "reference": "Straight line", "points": 4, "within_noise": True},
    {"kind": "scale", "from": "Training mean", "to": 0.1, "points": 6, "rows": "overall"},
    {"kind": "rank", "bands": [{"through": 1, "points": 3}], "within_noise": True},
    {"kind": "submitted", "points": 1},
]


def chances(said):
    return said.assign(y=1 / (1 + np.exp(said.y - 10)))


def high_or_low(rows):
    return rows.assign(y=np.where(rows.y > 10, "high", "low"))


@dataclass(frozen=True)
class Term:
    score: dict
    feedback: str = "score"
    table: Callable = lambda rows: rows  # from one whose y is a number
    file: Callable = lambda said: said  # likewise
    other: Callable = lambda rows: 1000 - 7 * rows.y  # the private outcomes, the second time
    data: dict = field(default_factory=dict)
    sections: dict = field(default_factory=dict)
    at_once: bool = False  # the extra test has other units, so its outcomes are public


OF_CLASSES = {
    "table": high_or_low,
    "other": lambda rows: rows.y.map({"high": "low", "low": "unheard of"}),
}
TERMS = {
    "mse": Term({"metric": "mse"}),
    "extra test at once": Term(
        {"metric": "r2", "also": ["mae"]}, data={"weight": "w"}, at_once=True
    ),
    "forecast": Term(
        {"metric": "mae"},
        sections={
            "split": {"kind": "time", "column": "x", "hidden": 80, "seed": 7},
            "references": [
                {"name": "Training mean", "model": "last"},  # the names that GRADING uses
                {"name": "Straight line", "model": "trend"},
            ],
        },
    ),
    "ladder": Term({"metric": "mse", "also": ["mae"]}, "ladder"),
    "blind": Term({"metric": "mse", "also": ["r2"]}, "blind"),
    "log_loss": Term({"metric": "log_loss", "also": ["brier", "f1"]}, file=chances, **OF_CLASSES),
    # Predictions are whole numbers. The second time, so are the private outcomes, and some are hit.
    "undefined formula": Term(
        {"metric": "formula", "loss": "abs(y - p) + 0 / (y - p)", "also": ["rmse", "smape"]},
        file=lambda said: said.assign(y=said.y.round()),
        other=lambda rows: (2 * rows.x).round(),
        data={"weight": "w"},
    ),
    "interval": Term(
        {"metric": "interval", "also": ["rmse"]},
        file=lambda said: said.assign(lower=said.y - 2, upper=said.y + 2),
        data={"weight": "w"},
    ),
}


def predictions_for(term, test, seed):
    return term.file(line_predictions(test, noise=0.2 + seed % 3, seed=seed))


def play(table, term, monkeypatch):
    """Gives what the student got, what the organizer's final board says, and the private x."""
    call_command("flush", interactive=False)
    cache.clear()
    _solution.cache_clear()  # keys start again at 1, and the clock stands still
    monkeypatch.setattr(random, "_urandom", random.Random(0).randbytes)  # the source of `secrets`
    random.seed(0)
    room = Classroom()
    room.open(
        table,
        data={"outcome": "y", "inputs": ["x"], "groups": ["kind"], "where": {"year": 1}}
        | term.data,
        score=term.score,
        rules={
            "daily_limit": 20,
            "refits": 2,
            "feedback": term.feedback,
            "team_size": 2,
            "final_entries": 3,
            "late_until": "2026-03-05",
            "share_solution": True,
            "hand_in": ["code", "report"],
        },
        extra_tests=[{"name": "later", "where": {"year": 2}}],
        **term.sections,
        **{"unit": {"name": "site", "column": "site"}} if term.at_once else {},
    )
    post_rules(room, GRADING)
    ada, bo, cy = (room.student(name) for name in ("ada", "bo", "cy"))
    test, got, sent = ada.download("test.csv"), {}, []

    def keep(label, response):
        headers = {name: value for name, value in response.headers.items() if name != "Expires"}
        got[label] = (response.status_code, headers, response.getvalue())

    # One honest side table, and two that hold private outcomes.
    room.organizer.attach("kinds.csv", table[["x", "kind"]])
    room.organizer.attach("source.csv", table)
    room.organizer.attach("answer.csv", table, audience="after_reveal")
    keep("hand-in", ada.hand_in("code", "fit.py"))
    good = [predictions_for(term, test, seed) for seed in range(10)]
    slips = [
        good[0].head(5),
        good[0].assign(y=good[0].y / 1000),
        good[0].assign(y="other"),
        good[1],
    ]
    for number, predictions in enumerate(good + slips):
        keep(f"upload {number}", response := ada.upload(predictions))
        sent.append(response.json()["id"])
        work()
    later = predictions_for(term, ada.download("test_later.csv"), 0)
    sent.append((extra := ada.submit(later, test="later"))["id"])
    assert bool(extra["public"]) == term.at_once
    keep("upload by the page", ada.pages.post("/c/line/submit/", {"file": named("a.csv", b"id,y")}))
    sent += [
        other.submit(predictions_for(term, test, 20 + n))["id"] for n, other in enumerate((bo, cy))
    ]
    # A benchmark that is right on the private rows alone, whatever their outcomes are.
    staff, known = predictions_for(term, test, 30), room.organizer.download("solution.csv")
    if term.score["metric"] == "mse":
        private = known.query("Usage == 'Private'").set_index("id").y
        staff = staff.assign(y=staff.id.map(private).fillna(staff.y))
    path = f"/submissions/{room.organizer.submit(staff)['id']}/benchmark"
    made = room.organizer.post(path, {"name": "Staff"}, content_type="application/json")
    assert made.status_code == 200, made.content
    for number, person in enumerate((ada, ada, ada, cy)):
        table = refitted(person.download, lambda _, rows, k=number: (2 + k / 9) * rows.x.to_numpy())
        fields = {"settings": f"k = {number}"} | (
            {} if person is cy else {"submission": sent[number]}
        )
        keep(f"refit {number}", upload_refit(person, term.file(table), **fields))
        work()
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    keep("select", ada.post(f"/submissions/{sent[2]}/select"))
    for state in ("open", "closed"):
        assert room.organizer.pages.post("/c/line/grades/release/").status_code == 409
        room.organizer.get("/competitions/line/debrief")  # it exists, and must not show
        work()
        for path in addresses(sent):
            keep((state, path), (ada.api if path.startswith("/api") else ada.pages).get(path))
        room.organizer.post("/competitions/line/close")
        keep((state, "late"), ada.upload(predictions_for(term, test, 40 + len(state))))
    solution = room.organizer.download("solution.csv").merge(test)
    return got, room.organizer.board("final"), solution.query("Usage == 'Private'").x


def addresses(submissions):
    for route in sorted(routes() - {"/vega.js"}):
        slug = "stats" if route.startswith("/courses") else "line"
        fixed = {"slug": slug, "key": "none", "code": "none"}
        for name in FILES if "<name>" in route else [""]:
            for pk in submissions if "<pk>" in route or "<id>" in route else [0]:
                for query in QUERIES if "board" in route or name else [""]:
                    yield address(route, name=name, pk=pk, id=pk, **fixed) + query


@pytest.mark.django_db(transaction=True, reset_sequences=True)
@pytest.mark.parametrize("name", slow_but_for(TERMS, "mse", "ladder"))
def test_with_every_private_outcome_changed_a_student_gets_the_same(name, monkeypatch, clock):
    clock("2026-03-01T12:00+00:00")
    term = TERMS[name]
    table = term.table(line_table(240).assign(year=[1, 1, 2] * 80, w=[1, 2, 0, 5] * 60))
    table["site"] = range(240)
    first, final, private = play(table, term, monkeypatch)
    secret = table.x.isin(private) | ((table.year == 2) & (not term.at_once))
    assert secret.sum() == 40 + 80 * (not term.at_once)
    changed = table.assign(
        y=table.y.mask(secret, term.other(table)), w=table.w.mask(secret, 7 - table.w)
    )
    second, other_final, _ = play(changed, term, monkeypatch)
    undefined = [
        any(row["score"] > 1e27 for row in board["rows"]) for board in (final, other_final)
    ]
    assert undefined == [False, name == "undefined formula"]
    assert other_final != final
    assert sum(status == 200 for status, _, _ in first.values()) > 100
    assert first.keys() == second.keys()
    assert [label for label in first if first[label] != second[label]] == []
