import io

import pandas as pd

from competition.submissions.models import Team
from tests.support.finished import line_class, reveal, slides_of
from tests.support.tables import line_predictions


def test_each_chart_has_its_numbers_and_a_name_is_never_a_formula(room):
    room.open()
    [ada, *_], _ = line_class(room)
    Team.objects.filter(members__membership=ada.membership).update(name="=1+1")
    reveal(room)
    tables = {}
    for name, slide in slides_of(ada).items():
        response = ada.pages.get(f"/c/line/debrief/numbers.csv?{slide.query}")
        tables[name] = pd.read_csv(io.BytesIO(response.getvalue()))
        assert list(tables[name]) == list(slide.chart.columns.values())
    assert tables["groups-1"].Entry.value_counts()["'=1+1"] == 3
    assert len(tables["groups-1"]) == (3 + 2) * 3
    scores = [row["score"] for row in ada.board("final")["rows"]]
    assert tables["reveal"]["Private score"].round(9).tolist() == [round(s, 9) for s in scores]


def test_an_entry_that_a_menu_does_not_offer_is_refused(room):
    room.open()
    [ada, *_], _ = line_class(room)
    ada.submit(line_predictions(ada.download("test.csv")))
    reveal(room)
    for page in ("slide/", "numbers.csv"):
        for key, said in ((-1, "be shown for Training mean"), (0, "not on the final board")):
            response = ada.pages.get(f"/c/line/debrief/{page}?slide=path&team={key}")
            assert response.status_code == 400
            assert said in response.text


def test_the_offline_file_has_aliases_and_notes_but_no_real_name_even_for_an_organizer(room):
    room.open()
    students, _ = line_class(room)
    Team.objects.update(method="<b>Least squares</b>")
    assert room.organizer.pages.get("/c/line/debrief/offline.html").status_code == 409
    reveal(room)
    page = room.organizer.pages.get("/c/line/debrief/offline.html").getvalue().decode()
    assert all(student.membership.alias in page for student in students)
    assert "&lt;b&gt;Least squares" in page
    assert "Real Name" not in page
    assert "teacher" not in page
