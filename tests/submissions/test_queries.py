"""How many queries the calls of a deadline's rush take. BEGIN and COMMIT count too."""

from competition.submissions.tasks import score
from tests.support.classroom import work
from tests.support.tables import line_predictions


def test_an_upload_and_its_score_take_few_queries(room, django_assert_num_queries):
    room.open(rules={"daily_limit": 5})
    ada = room.student("ada")
    test = ada.download("test.csv")
    ada.submit(line_predictions(test))
    predictions = line_predictions(test).assign(y=1.0)
    with django_assert_num_queries(11):
        pk = ada.upload(predictions).json()["id"]
    with django_assert_num_queries(15):
        score(pk)
    work()
    assert ada.get(f"/submissions/{pk}").json()["status"] == "scored"
