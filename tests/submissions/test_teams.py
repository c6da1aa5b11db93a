import pytest

from competition.core.errors import Conflict
from competition.courses.actions import people
from competition.submissions import deadlines, teams
from tests.support.classroom import work
from tests.support.tables import line_predictions


def join(guest, host):
    host.pages.post("/c/line/team/")
    teams.join(access=guest.access(), invitation=teams.team_of(host.access()).invitation)


def own_row(student):
    return next(row for row in student.board()["rows"] if row["mine"])


@pytest.fixture
def three(room):
    room.open(rules={"daily_limit": 3, "team_size": 2})
    return [room.student(name) for name in ("ada", "bo", "cy")]


def test_a_merge_adds_up_histories_and_attempts_and_leaving_resets_neither(three):
    ada, bo, cy = three
    test = ada.download("test.csv")
    best = bo.submit(line_predictions(test))
    for slope in (1, 3):
        ada.submit(line_predictions(test, slope))
    join(bo, ada)
    assert own_row(ada) == own_row(bo)
    assert own_row(ada)["team"] == f"{ada.membership.alias} & {bo.membership.alias}"
    assert (own_row(ada)["submissions"], own_row(ada)["score"]) == (3, best["public"]["score"])
    assert [who.get(f"/submissions/{best['id']}").status_code for who in (ada, cy)] == [200, 404]
    bo.pages.post("/c/line/team/", {"leave": ""})
    assert own_row(ada)["team"] == ada.membership.alias
    assert [who.upload(line_predictions(test, 4)).status_code for who in three] == [429, 429, 202]
    join(ada, bo)
    assert own_row(ada)["submissions"] == 3


def test_a_team_stops_at_its_size_and_freezes_at_the_deadline(room, three):
    ada, bo, cy = three
    join(bo, ada)
    with pytest.raises(Conflict, match="2 at most"):
        join(cy, ada)
    room.organizer.post("/competitions/line/close")
    with pytest.raises(Conflict, match="froze"):
        teams.leave(access=bo.access())


def test_an_invitation_asks_first_and_a_replaced_one_stops_working(three):
    ada, bo, _ = three
    ada.pages.post("/c/line/team/")
    old = f"/c/line/team/join/{teams.team_of(ada.access()).invitation}/"
    assert ada.membership.alias in bo.pages.get(old).content.decode()
    assert teams.team_of(bo.access()) is None
    ada.pages.post("/c/line/team/")
    assert bo.pages.post(old).status_code == 404


def test_a_team_can_t_take_another_s_name(three):
    ada, bo, _ = three
    for taken in (bo.membership.alias.upper(), "straight line"):
        with pytest.raises(Conflict, match="someone else"):
            teams.rename(access=ada.access(), name=taken)
    teams.rename(access=ada.access(), name="<b>Bold</b>")
    ada.submit(line_predictions(ada.download("test.csv")))
    assert b"&lt;b&gt;Bold" in bo.pages.get("/c/line/leaderboard/").content


def test_under_per_team_each_team_keeps_its_own_split_from_the_first_download(room):
    room.open(split={"kind": "per_team", "hidden": 80}, rules={"team_size": 3})
    ada, bo, cy = (room.student(name) for name in ("ada", "bo", "cy"))
    join(bo, ada)
    test = ada.download("test.csv")
    assert test.equals(bo.download("test.csv"))
    assert set(test.id) != set(cy.download("test.csv").id)
    with pytest.raises(Conflict, match="first download"):
        join(cy, ada)
    ada.submit(line_predictions(test))
    row = next(row for row in room.organizer.board()["rows"] if not row["reference"])
    solution = room.organizer.download(f"solution.csv?team={row['team'].replace('&', '%26')}")
    truth = solution.merge(test, on="id")
    assert row["score"] == pytest.approx(((truth.y - 2 * truth.x) ** 2).mean())
    assert row["rank_low"] is None and row["versus"] == pytest.approx(
        row["score"] - row["baseline"]
    )
    assert b"Reference on" in cy.pages.get("/c/line/leaderboard/").content


def chosen(student):
    return student.get("/competitions/line/submissions").json()["selected"]


def choose_a_poor_one(student, slope):
    test = student.download("test.csv")
    poor = student.submit(line_predictions(test, slope))["id"]
    student.post(f"/submissions/{poor}/select")
    return poor


def test_whoever_leaves_keeps_the_final_entry_and_the_note(three):
    ada, bo, _ = three
    join(bo, ada)
    ada.submit(line_predictions(ada.download("test.csv")))
    poor = choose_a_poor_one(ada, 1)
    ada.pages.post("/c/line/discussion/", {"method": "A line"})
    bo.pages.post("/c/line/team/", {"leave": ""})
    assert [(chosen(who), teams.team_of(who.access()).method) for who in (ada, bo)] == [
        (poor, "A line")
    ] * 2
    assert "a member left" in ada.pages.get("/c/line/submit/").text
    join(bo, ada)
    assert teams.team_of(bo.access()).method == "A line"


def test_a_merge_says_before_and_after_which_final_entry_stays_and_keeps_both_notes(three):
    ada, bo, _ = three
    hosts, guests = choose_a_poor_one(ada, 1), choose_a_poor_one(bo, 3)
    for student, note in ((ada, "Lines"), (bo, "Trees")):
        student.pages.post("/c/line/discussion/", {"method": note})
    link = f"/c/line/team/join/{teams.team_of(ada.access()).invitation}/"
    assert "replaces yours" in bo.pages.get(link).text
    assert "replaces yours" in bo.pages.post(link, follow=True).text
    assert ", stays." in ada.pages.get("/c/line/submit/").text
    assert (chosen(bo), teams.team_of(bo.access()).method) == (hosts, "Lines\n\nTrees")
    bo.post(f"/submissions/{guests}/select")
    assert "replaces yours" not in bo.pages.get("/c/line/submit/").text
    # Ada's page still offers to undo the earlier choice.
    undone = ada.pages.post(f"/c/line/submissions/{hosts}/select/", {"undo": ""})
    assert (undone.status_code, chosen(ada)) == (409, guests)


def test_a_merge_can_t_pass_the_total_limit(room):
    room.open(rules={"daily_limit": 0, "total_limit": 2, "team_size": 3})
    ada, bo, cy = (room.student(name) for name in ("ada", "bo", "cy"))
    for slope, student in enumerate((ada, bo, cy)):
        student.submit(line_predictions(ada.download("test.csv"), slope))
    join(bo, ada)
    teams.leave(access=bo.access())
    join(bo, ada)  # what they share counts once
    with pytest.raises(Conflict, match="used 3 attempts"):
        join(cy, ada)
    page = cy.pages.get(f"/c/line/team/join/{teams.team_of(ada.access()).invitation}/").text
    assert "used 3 attempts" in page and "Join the team" not in page


def test_restoring_a_student_whose_place_was_taken_overfills_no_team(room, three):
    ada, bo, cy = three
    join(bo, ada)
    entry = choose_a_poor_one(ada, 1)
    people.remove(actor=room.organizer.user, person=bo.membership)
    join(cy, ada)
    people.restore(actor=room.organizer.user, person=bo.membership)
    assert [len(teams.members_of(teams.team_of(who.access()))) for who in three] == [2, 1, 2]
    assert chosen(bo) == entry


def test_a_student_made_organizer_neither_chooses_nor_submits_for_the_team(room, three):
    ada, bo, _ = three
    join(bo, ada)
    sent = ada.submit(line_predictions(ada.download("test.csv")))
    people.set_role(actor=room.organizer.user, person=bo.membership, is_organizer=True)
    assert bo.post(f"/submissions/{sent['id']}/select").status_code == 403
    trial = bo.submit(bo.download("solution.csv")[["id", "y"]])
    assert ada.pages.get(f"/c/line/submissions/{trial['id']}/file").status_code == 404


def test_a_stale_page_doesn_t_undo_a_teammate_s_renaming(three):
    ada, bo, _ = three
    join(bo, ada)
    ada.pages.post("/c/line/team/", {"name": "Residuals", "seen": ""})
    assert bo.pages.post("/c/line/team/", {"name": "Outliers", "seen": ""}).status_code == 409
    assert teams.team_of(bo.access()).name == "Residuals"


def test_under_per_team_no_link_or_upload_fixes_a_team_unasked(room):
    room.open(split={"kind": "per_team", "hidden": 80}, rules={"team_size": 2})
    ada, bo = room.student("ada"), room.student("bo")
    sample = "/c/line/files/sample_submission.csv"
    assert "Is your team complete?" in ada.pages.get(sample).text
    assert ada.upload(b"id,y\n1,2").status_code == 409
    join(bo, ada)
    assert ada.pages.post(sample).getvalue() == bo.pages.get(sample).getvalue()
    with pytest.raises(Conflict, match="first download"):
        teams.leave(access=bo.access())


def test_a_merge_doesn_t_replace_a_final_entry_with_an_excluded_one(room, three):
    ada, bo, _ = three
    hosts, guests = choose_a_poor_one(ada, 1), choose_a_poor_one(bo, 3)
    room.organizer.pages.post(f"/c/line/manage/submissions/{hosts}/", {"reason": "Copied."})
    join(bo, ada)
    assert teams.team_of(bo.access()).chosen == [guests]
    assert ", stays." in bo.pages.get("/c/line/submit/").text
    assert "replaces yours" in ada.pages.get("/c/line/submit/").text


@pytest.mark.parametrize("promoted", [True, False], ids=["made an organizer", "removed"])
def test_the_invitation_of_someone_who_is_no_longer_a_student_opens_nothing(room, three, promoted):
    ada, bo, _ = three
    ada.pages.post("/c/line/team/")
    link = f"/c/line/team/join/{teams.team_of(ada.access()).invitation}/"
    if promoted:
        people.set_role(actor=room.organizer.user, person=ada.membership, is_organizer=True)
        sent = ada.submit(ada.download("solution.csv")[["id", "y"]])
    else:
        sent = ada.submit(line_predictions(ada.download("test.csv")))
        people.remove(actor=room.organizer.user, person=ada.membership)
    joined = bo.pages.post(link)
    assert bo.pages.get(f"/c/line/submissions/{sent['id']}/file").status_code == 404
    assert joined.status_code == 404


def test_a_former_organizer_s_trials_reach_no_new_teammate(room, three):
    ada, bo, _ = three
    people.set_role(actor=room.organizer.user, person=ada.membership, is_organizer=True)
    solution = ada.download("solution.csv")[["id", "y"]]
    trials = [ada.submit(solution)["id"], ada.upload(solution).json()["id"]]
    people.set_role(actor=room.organizer.user, person=ada.membership, is_organizer=False)
    join(ada, bo)
    work()
    for pk in trials:
        assert bo.pages.get(f"/c/line/submissions/{pk}/file").status_code == 404
        assert room.organizer.get(f"/submissions/{pk}").json()["status"] == "scored"
    assert room.organizer.pages.get("/c/line/manage/submissions/").status_code == 200


@pytest.fixture
def extended(room, clock):
    """Ada, who has an extension, her teammate and a third student."""
    clock("2030-01-01T09:00+00:00")
    room.open(rules={"team_size": 2, "closes": "2030-01-02T12:00", "reveals": "2030-01-02T13:00"})
    ada, bo, cy = (room.student(name) for name in ("ada", "bo", "cy"))
    join(bo, ada)
    form = {"student": ada.membership.pk, "until": "2030-01-03T12:00"}
    room.organizer.pages.post("/c/line/manage/extension/", form)
    return ada, bo, cy


@pytest.mark.parametrize("then", ["nothing", "her place is taken", "she is erased"])
def test_a_team_keeps_the_extension_of_a_removed_student(room, clock, extended, then):
    ada, bo, cy = extended
    people.remove(actor=room.organizer.user, person=ada.membership)
    if then == "her place is taken":
        join(cy, bo)
    elif then == "she is erased":
        room.organizer.pages.post(f"/courses/stats/erase/{ada.membership.pk}/", {"name": "ada"})
    clock("2030-01-03T11:00+00:00")
    deadlines.reveal_on_schedule()
    assert room.organizer.post("/competitions/line/reveal").status_code == 409
    predictions = line_predictions(bo.download("test.csv"))
    assert not bo.submit(predictions)["practice"]
    [running] = deadlines.running_extensions(bo.access().competition)
    form = {"student": running.membership_id, "end": ""}
    assert room.organizer.pages.post("/c/line/manage/extension/", form).status_code == 302
    assert bo.upload(predictions).status_code == 409


@pytest.mark.parametrize("leaver", [0, 1])
def test_whoever_loses_an_extension_by_a_parting_is_told(extended, leaver):
    teams.leave(access=extended[leaver].access())
    pages = [student.pages.get("/c/line/submit/").text for student in extended[:2]]
    assert ["no longer covers you" in page for page in pages] == [False, True]


def test_someone_made_an_organizer_gets_no_extension_and_an_old_one_can_be_ended(room, extended):
    ada, page = extended[0], "/c/line/manage/extension/"
    people.set_role(actor=room.organizer.user, person=ada.membership, is_organizer=True)
    form = {"student": ada.membership.pk, "until": "2030-01-04T12:00"}
    assert room.organizer.pages.post(page, form).status_code == 409
    room.organizer.pages.post(page, form | {"end": ""})
    assert not deadlines.running_extensions(ada.access().competition)
