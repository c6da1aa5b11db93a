"""Two people have one form open. The second to save doesn't undo the first."""

from competition.submissions import teams
from tests.support.html_forms import entries


def test_teammates_don_t_overwrite_each_other_s_note_unseen(room):
    room.open(rules={"team_size": 2})
    ada, bo = room.student("ada"), room.student("bo")
    teams.invite(access=ada.access())
    teams.join(access=bo.access(), invitation=teams.team_of(ada.access()).invitation)
    page = "/c/line/discussion/"
    stale = entries(bo.pages.get(page))
    ada.pages.post(page, stale | {"method": "Lines\r\nand more lines"})
    refused = bo.pages.post(page, stale | {"method": "Trees"})
    assert refused.status_code == 409 and "and more lines" in refused.text
    assert teams.team_of(bo.access()).method == "Lines\nand more lines"
    bo.pages.post(page, entries(refused))
    assert teams.team_of(bo.access()).method == "Trees"


def test_a_course_s_settings_take_only_what_was_changed(room):
    pages, page = room.organizer.pages, "/courses/stats/settings/"
    stale = entries(pages.get(page))
    for change in ({"time_zone": "Asia/Tokyo"}, {"name": "Inference"}):
        assert pages.post(page, stale | change).status_code == 302
    room.course.refresh_from_db()
    assert (room.course.name, room.course.time_zone) == ("Inference", "Asia/Tokyo")


def test_a_correction_from_an_old_page_doesn_t_change_the_score_back(room):
    competition, pages, page = room.open(), room.organizer.pages, "/c/line/manage/rescore/"
    row = room.organizer.download("solution.csv").id[0]
    stale = entries(pages.get(page))
    pages.post(page, stale | {"metric": "mae"})
    refused = pages.post(page, stale | {"outcomes": f"{row}, 123.5"})
    assert refused.status_code == 409 and "the score changed after" in refused.text
    assert room.organizer.download("solution.csv").y[0] != 123.5
    pages.post(page, entries(refused))
    competition.refresh_from_db()
    assert competition.spec.score.metric == "mae"
    assert room.organizer.download("solution.csv").y[0] == 123.5
