from datetime import datetime

from tests.support.classroom import Classroom


def test_a_deadline_is_written_with_the_courses_time_zone(transactional_db, clock):
    clock("2030-03-01T09:00+00:00")
    room = Classroom(time_zone="Europe/Paris")
    room.open(rules={"closes": datetime(2030, 3, 8, 17)})
    assert "Closes Fri 8 Mar 2030, 17:00 CET" in room.student("ada").pages.get("/c/line/").text
