from competition.courses.models import User
from competition.organize.demo import start_demo
from competition.submissions.models import Submission
from tests.support.classroom import Person


def test_the_demo_catches_its_over_tuner_and_is_made_once(transactional_db):
    first = start_demo()
    student = Person(User.objects.get(name="Demo student"))
    final = student.board("final", "demo-life-expectancy-2002")["rows"]
    [caught] = [row for row in final if "over_tuned" in [flag["kind"] for flag in row["flags"]]]
    assert (caught["public_rank"], caught["submissions"]) == (1, 100) and caught["rank"] > 6
    running = student.get("/competitions/demo-life-expectancy-2007").json()
    assert running["state"] == "open" and "simulated" in running["description"]
    # What the README says of its picture.
    one, many = (
        student.board(name, "demo-ride-waits")["rows"][:5] for name in ("public", "splits")
    )
    assert [(row["rank_low"], row["rank_high"]) for row in one] == [(1, 5)] * 5
    assert [(row["rank_low"], row["rank_high"]) for row in many] == [(n, n) for n in range(1, 6)]
    debrief = student.get("/competitions/demo-life-expectancy-2002/debrief").json()
    assert sum(one["teams"] for one in debrief["settings"] if one["name"] == "k") == 3
    submissions = Submission.objects.filter(status="scored").count()
    assert start_demo() != first
    assert Submission.objects.count() == submissions
