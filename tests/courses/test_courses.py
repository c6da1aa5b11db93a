from competition.courses.models import Course


def test_a_new_course_takes_its_slug_from_its_name(desk, teacher):
    answer = desk.post("/new-course/", {"name": "Économétrie II", "time_zone": "Europe/Paris"})
    assert answer.url == "/courses/econometrie-ii/"
    assert teacher.memberships.get(course__slug="econometrie-ii").is_organizer


def test_a_slug_in_use_is_refused_in_the_form(desk):
    answer = desk.post("/new-course/", {"name": "Stats", "time_zone": "UTC"})
    assert "already a course" in answer.context["form"].errors["slug"][0]
    assert Course.objects.count() == 1


def test_a_student_is_not_offered_the_form(client_of, ada):
    assert client_of(ada.user).get("/new-course/").status_code == 403


def test_settings_are_saved_and_listed_with_who_changed_them(desk, stats):
    form = {"name": "Statistics 102", "time_zone": "Asia/Tokyo"}
    page = desk.post("/courses/stats/settings/", form, follow=True).text
    stats.refresh_from_db()
    assert (stats.name, stats.time_zone) == ("Statistics 102", "Asia/Tokyo")
    assert "time zone to Asia/Tokyo" in page
    assert "Grace Hopper · " in page
