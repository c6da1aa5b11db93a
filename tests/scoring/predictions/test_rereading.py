import numpy as np
import pandas as pd
import pytest

from scoring.predictions import read_predictions, rereading
from scoring.predictions.rereading import digest_of, reread_predictions
from tests.scoring.definitions import expect

FORMS = {  # with whether the last column alone gives it
    "plain": (lambda frame: frame.to_csv(index=False), True),
    "index, Windows": (lambda frame: frame.to_csv(lineterminator="\r\n"), True),
    "reversed": (lambda frame: frame[::-1].to_csv(index=False), False),
    "id last": (lambda frame: frame[["y", "id"]].to_csv(index=False), False),
    "decimal commas": (lambda frame: frame.to_csv(index=False, sep=";", decimal=","), False),
    "no last line end": (lambda frame: frame.to_csv(index=False).strip(), False),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("classes", [(), ("0", "1")])
def test_a_file_is_read_again_as_it_was_read_first(form, classes, monkeypatch):
    frame = pd.DataFrame({"id": range(1, 10), "y": np.random.default_rng(0).random(9)})
    predicts = "probability" if classes else "number"
    expected = expect(frame.id, predicts=predicts, classes=classes)
    save, quick = FORMS[form]
    data = save(frame).encode()
    first = read_predictions(data, expected).values
    if quick:
        monkeypatch.setattr(rereading, "read_predictions", None)
    again = reread_predictions(data, expected, digest_of(first)).values
    assert np.array_equal(again, first)
    assert list(again[:, 1] if classes else again) == list(frame.y)
