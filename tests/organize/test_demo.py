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
    submissions = Submission.objects.filter(status="scored").count()
    assert start_demo() != first
    assert Submission.objects.count() == submissions
