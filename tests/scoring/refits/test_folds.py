import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoring.errors import BadInput
from scoring.refits.folds import Folds, refit_count
from scoring.splits import Split, corrected
from scoring.splits.layout import ID, TRAIN, USAGE
from tests.scoring.definitions import define, download, points, split_of

LABEL = {"outcome": "label"}
TABLE = points(150).assign(
    shop=np.arange(150) // 3, day=np.arange(150) // 2, part=["Train", "Train", "Test"] * 50
)
DESIGNS = {
    "random": {},
    "units": {"unit": {"name": "shop", "column": "shop"}},
    "stratified": {"split": {"kind": "stratified"}},
    "column": {"split": {"kind": "column", "column": "part"}},
    "per_team": {"split": {"kind": "per_team"}},
    "time": {"split": {"kind": "time", "column": "day"}},
}


def roles_of(split, count=None):
    return pd.read_csv(io.BytesIO(Folds.of(split, count).to_csv()), index_col="id")


def test_the_number_of_splits():
    assert [refit_count(None, rows, 100) for rows in (20_000, 20_001)] == [20, 5]
    assert refit_count(7, 30_000, 100) == 7
    assert refit_count(100, 500_000, 400_000) == 10  # a file has at most 5,000,000 rows
    with pytest.raises(BadInput, match="takes no refits"):
        Folds.of(split_of(TABLE), 0)
    with pytest.raises(BadInput, match=r"rules\.refits"):
        define(rules={"refits": 101})


@pytest.mark.parametrize("design", DESIGNS)
def test_folds_cover_train_csv_and_the_first_stay_as_the_number_grows(design):
    split = split_of(TABLE, **DESIGNS[design])
    roles = roles_of(split)
    assert list(roles.index) == list(download(split, "train.csv").id)
    assert list(roles) == [f"split_{number}" for number in range(1, 21)]
    assert len(roles.T.drop_duplicates()) == 20
    for count in (1, 7):
        assert roles_of(split, count).equals(roles.iloc[:, :count])
    assert roles_of(split, 100).iloc[:, :20].equals(roles)
    if design != "time":
        assert set(roles.to_numpy().ravel()) == {"fit", "check"}
        assert ((roles == "check").to_numpy().reshape(-1, 4, 5).sum(axis=2) == 1).all()


def test_folds_are_drawn_as_they_always_were():
    """Stored refits can be read only with the folds that they were made for."""
    split = split_of(TABLE[:18], **DESIGNS["column"])
    assert [rows.tolist() for rows in Folds.of(split, 7).checked] == [
        [5, 6, 11],
        [0, 3, 9],
        [2, 7],
        [1, 4],
        [8, 10],
        [1, 5, 7],
        [6, 8, 9],
    ]


def test_units_stay_whole_and_strata_are_spread():
    split = split_of(TABLE, **DESIGNS["units"])
    assert (roles_of(split).groupby(split.training.shop.to_numpy()).nunique() == 1).all(axis=None)
    for split, column in (
        (split_of(TABLE, LABEL, "accuracy"), "label"),
        (split_of(TABLE, split={"kind": "stratified", "column": "part"}), "part"),
    ):
        counts = (roles_of(split) == "check").groupby(split.training[column].to_numpy()).sum()
        assert (counts.max(axis=1) - counts.min(axis=1) <= 1).all()


def test_by_time_the_checked_rows_follow_an_advancing_cut():
    split = split_of(TABLE.sample(frac=1, random_state=0), **DESIGNS["time"])
    days, cuts = split.training.day.to_numpy(), []
    for _, role in roles_of(split).items():
        fit, check = days[role == "fit"], days[role == "check"]
        assert fit.max() + 1 == check.min()
        assert (role.isna() == (days > check.max())).all()
        cuts.append(fit.max())
    assert (np.diff(np.reshape(cuts, (4, 5))) > 0).all()
    assert (roles_of(split, 5) == "check").any(axis=1).to_numpy()[days > cuts[0]].all()


@pytest.mark.parametrize("design", DESIGNS)
def test_no_seed_hidden_outcome_correction_or_metric_moves_them(design):
    split = split_of(TABLE, LABEL, "log_loss", **DESIGNS[design])
    folds, frame = Folds.of(split, None).to_csv(), split.frame
    hidden = frame.assign(label=frame.label.where(frame[USAGE] == TRAIN, "other"))
    assert Folds.of(replace(split, frame=hidden), None).to_csv() == folds
    for row in split.training.head(2).to_dict("records"):
        split = corrected(split, {row[ID]: "no" if row["label"] == "yes" else "yes"})
    stored = Split.from_parquet(split.to_parquet(), define(LABEL, "auc", **DESIGNS[design]))
    assert Folds.of(stored, None).to_csv() == folds


def test_the_same_training_rows_have_the_same_folds_under_any_seed():
    one, other = (Folds.of(split_of(TABLE, seed=s, **DESIGNS["column"]), None) for s in (1, 2))
    assert (one.roles == other.roles).all()


def test_tiny_tables_and_a_class_with_one_row():
    parts = ["Train"] * 3 + ["Public", "Private"]
    tiny = split_of(TABLE[:5].assign(part=parts), **DESIGNS["column"])
    assert ((roles_of(tiny, 6) == "check").sum() == 1).all()
    assert ((roles_of(tiny, 6) == "check").sum(axis=1) == 2).all()
    years = TABLE.assign(day=np.arange(150) % 3)
    assert set(roles_of(split_of(years, **DESIGNS["time"])).split_20) == {"fit", "check"}
    for alone in (
        split_of(TABLE[2:5].assign(part=parts[2:]), **DESIGNS["column"]),
        split_of(years.assign(day=np.arange(150) % 2), **DESIGNS["time"]),
    ):
        with pytest.raises(BadInput, match="Refits need more than one"):
            Folds.of(alone, None)
    rare = TABLE.assign(label=["odd", *TABLE.label[1:]])
    checks = (roles_of(split_of(rare, LABEL, "log_loss", **DESIGNS["column"])) == "check").sum(
        axis=1
    )
    assert checks.tolist() == [0] + [4] * 99
