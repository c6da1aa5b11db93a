"""Random terms, in which nothing leaks and nothing is lost or changed unasked.

The machine acts through pages and the API, and keeps its own account of what people were given
and told. Each x of the table is distinct, so it identifies its row.
"""

from collections import defaultdict

import pytest
from django.core.cache import cache
from django.core.management import call_command
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from competition.courses.actions import people
from competition.definition.models import Competition
from competition.leaderboard.grades.book import read_gradebook
from competition.leaderboard.queries import read_board
from competition.submissions import teams
from competition.submissions.models import Team
from tests.support.classroom import Classroom, work
from tests.support.html_forms import entries
from tests.support.tables import definition, line_predictions, line_table

LINE = "/competitions/line"
TOTAL_LIMIT = 3
TERMS, STEPS = 10, 25
picks = st.integers(0, 11)  # taken modulo however many there are to pick from
slopes = st.sampled_from([2, 1.99, 1, 0])
splits = st.fixed_dictionaries({"hidden": st.sampled_from([40, 60]), "seed": st.integers(7, 8)})


def one_of(things, pick):
    return things[pick % len(things)]


class Term(RuleBasedStateMachine):
    @initialize(
        feedback=st.sampled_from(["ladder", "ladder", "score", "blind"]),
        under_way=st.integers(0, 3),
    )
    def start(self, feedback, under_way):
        call_command("flush", interactive=False)
        cache.clear()
        self.room = Classroom()
        self.organizer = self.room.organizer
        rules = {"daily_limit": 0, "total_limit": TOTAL_LIMIT, "team_size": 2, "feedback": feedback}
        self.saved = {"title": "A line", "split": {"hidden": 40, "seed": 7}, "rules": rules}
        self.saved["score"] = {"metric": "mse"}
        self.room.open(line_table(120), **self.saved)
        self.version = self.stale_version = self.organizer.get(LINE)["ETag"]
        self.present = [self.room.student(name) for name in ("ada", "bo", "cy", "di")]
        self.removed = []
        self.handed_out, self.accepted_a_leak, self.revealed = set(), False, False
        self.sent, self.chosen, self.notes = defaultdict(set), {}, {}
        self.grades, self.told = {}, set()
        self.download()
        if under_way:  # most terms skip the weeks in which the split can still change
            for who, slope in ((2, 2), (2, 0), (0, 2), (0, 1), (1, 1.99)):
                self.submit(who, slope)
            self.choose(0, 1)
            self.join(1, 0)
        if under_way > 1:  # and some start after the first troubles
            self.exclude_or_restore(0)
            self.remove(0, extended=True)

    @property
    def competition(self):
        return Competition.objects.get()

    def is_running(self):
        return self.competition.state != "draft"

    def team_with(self, student):
        members = teams.members_of(team) if (team := teams.team_of(student.access())) else []
        return [one for one in self.present if one is student or one.membership in members]

    def tell_those_who_can_read(self, words):
        self.told |= {one for one in self.present if words in one.pages.get("/c/line/submit/").text}

    def download(self):
        self.handed_out |= set(self.present[0].download("train.csv").x)
        self.test = self.present[0].download("test.csv")

    # Organizers

    def put(self, version, **changes):
        fields = definition(**self.saved | changes)
        answer = self.organizer.redefine(fields, **{"If-Match": version})
        assert answer.status_code in ((200, 409) if version == self.version else (412,))
        if answer.status_code == 200:
            self.accepted_a_leak &= changes.get("split", self.saved["split"]) == self.saved["split"]
            self.saved |= changes
            self.note_version()

    def note_version(self):
        if (version := self.organizer.get(LINE)["ETag"]) != self.version:
            self.stale_version, self.version = self.version, version

    @rule(title=st.sampled_from(["A line", "Slopes"]), daily=st.sampled_from([0, 9]), stale=picks)
    def edit(self, title, daily, stale):
        rules = self.saved["rules"] | {"daily_limit": daily}
        self.put(self.version if stale % 3 else self.stale_version, title=title, rules=rules)

    @rule(split=splits, accept=st.booleans())
    def split_again(self, split, accept):
        self.put(self.version, split=split, title=f"{split['hidden']} hidden")
        self.open_the_draft(accept)

    @precondition(lambda self: not self.is_running())
    @rule(accept=st.booleans())
    def open_the_draft(self, accept):
        if not self.is_running():
            kinds = [leak.kind for leak in self.competition.solution.leaks] * accept
            self.organizer.post(f"{LINE}/open", {"accept": kinds}, content_type="application/json")
            self.accepted_a_leak = bool(kinds)
        if self.is_running():
            self.download()

    @precondition(is_running)
    @rule(row=picks, metric=st.sampled_from(["mse", "mae"]))
    def rescore(self, row, metric):
        body = {"metric": metric, "outcomes": {self.test.id[row]: 30}}
        assert (
            self.organizer.post(
                f"{LINE}/rescore", body, content_type="application/json"
            ).status_code
            == 200
        )
        self.saved["score"] = {"metric": metric}
        self.note_version()
        self.tell_those_who_can_read("Everything was scored again")

    @precondition(lambda self: self.competition.submissions.filter(counts=True))
    @rule(which=picks)
    def exclude_or_restore(self, which):
        counted = self.competition.submissions.filter(counts=True).order_by("pk")
        # As an organizer would, it takes those that are on the board, where there are any.
        submission = one_of(list(counted.filter(withheld=False) or counted), which)
        reason = f"Reason {submission.pk}."
        self.tell_those_who_can_read(reason)
        form = {"restore": ""} if submission.excluded_because else {"reason": reason}
        self.organizer.pages.post(f"/c/line/manage/submissions/{submission.pk}/", form)
        self.tell_those_who_can_read(reason)

    @precondition(lambda self: len(self.present) > 2)
    @rule(who=picks, extended=st.booleans())
    def remove(self, who, extended):
        student = one_of(self.present, who)
        if extended:
            form = {"student": student.membership.pk, "until": "2999-01-01T10:00"}
            self.organizer.pages.post("/c/line/manage/extension/", form)
        people.remove(actor=self.organizer.user, person=student.membership)
        self.present.remove(student)
        self.removed.append(student)
        for record in (self.chosen, self.notes):  # their teammates may change these meanwhile
            record.pop(student, None)

    @precondition(lambda self: self.removed)
    @rule(which=picks, reveal_first=st.booleans())
    def restore(self, which, reveal_first):
        if reveal_first and self.is_running():
            self.change_state("reveal")
        self.present.append(self.removed.pop())
        people.restore(actor=self.organizer.user, person=self.present[-1].membership)
        if self.is_running():
            self.no_entry_or_grade_changes_untold()
            self.choose(-1, which)

    @precondition(lambda self: len(self.present) > 2)
    @rule(who=picks)
    def erase(self, who):
        student = one_of(self.present, who)
        address = f"/courses/stats/erase/{student.membership.pk}/"
        assert self.organizer.pages.post(address, {"name": student.user.name}).status_code == 302
        self.present.remove(student)

    @precondition(is_running)
    @rule(move=st.sampled_from(["reopen", "close", "reveal", "reveal?end_extensions=true"]))
    def change_state(self, move):
        if self.organizer.post(f"{LINE}/{move}").status_code == 200 and "reveal" in move:
            self.revealed = True

    # Students

    def act_for_the_team(self, student):
        if not self.revealed:
            self.told |= set(self.team_with(student))

    @precondition(is_running)
    @rule(who=picks, slope=slopes)
    def submit(self, who, slope):
        student = one_of(self.present, who)
        answer = student.upload(line_predictions(self.test, slope))
        assert answer.status_code in (202, 409, 429)
        if answer.status_code == 202:
            work()
            self.act_for_the_team(student)
            for member in self.team_with(student):
                self.sent[member].add(answer.json()["id"])

    @precondition(is_running)
    @rule(who=picks, which=picks)
    def choose(self, who, which):
        student = one_of(self.present, who)
        if rows := student.get(f"{LINE}/submissions").json()["rows"]:
            row = one_of(rows, which)
            if student.post(f"/submissions/{row['id']}/select").status_code == 200:
                assert not self.revealed
                self.act_for_the_team(student)
                self.chosen |= dict.fromkeys(self.team_with(student), row["repeat_of"] or row["id"])

    @precondition(is_running)
    @rule(who=picks, words=st.sampled_from(["Lines", "Trees", "Splines"]))
    def write_a_note(self, who, words):
        student, page = one_of(self.present, who), "/c/line/discussion/"
        form = entries(student.pages.get(page)) | {"method": words}
        assert "is saved" in student.pages.post(page, form, follow=True).text
        self.notes |= dict.fromkeys(self.team_with(student), words)

    @precondition(is_running)
    @rule(who=picks, whom=picks)
    def join(self, who, whom):
        guest = one_of(self.present, who)
        host = one_of([one for one in self.present if one is not guest], whom)
        host.pages.post("/c/line/team/")
        if (team := teams.team_of(host.access())) and guest not in self.team_with(host):
            guest.pages.post(f"/c/line/team/join/{team.invitation}/")
            for member in (members := self.team_with(host)) * (guest in members):
                page = member.pages.get("/c/line/submit/").text
                if "final entry replaces yours" in page:
                    self.chosen.pop(member, None)
                if "your team and another became one" in page:
                    self.told.add(member)

    @precondition(is_running)
    @rule(who=picks)
    def join_after_working_alone(self, who):
        """Each side is within the limit, and the two together are past it."""
        guest = one_of(self.present, who)
        others = [one for one in self.present if one is not guest]
        for student, slopes_tried in ((guest, (3, 4)), (others[0], (5, 6))):
            self.leave(self.present.index(student))
            for slope in slopes_tried:
                self.submit(self.present.index(student), slope)
        self.join(who, 0)

    @precondition(is_running)
    @rule(who=picks)
    def leave(self, who):
        one_of(self.present, who).pages.post("/c/line/team/", {"leave": ""})

    # After every step

    @invariant()
    def nothing_handed_out_is_hidden_unaccepted(self):
        if self.is_running() and not self.accepted_a_leak:
            assert not self.handed_out & set(self.present[0].download("test.csv").x)

    @invariant()
    def the_class_sees_no_withheld_or_private_score(self):
        assert self.competition.revealed == self.revealed
        if self.revealed or not self.is_running():
            return
        for student in self.present:
            rows, own = student.get(f"{LINE}/submissions").json()["rows"], student.board()["own"]
            assert not any(row["private"] for row in rows)
            if own and own["score"] is not None:
                assert own["score"] in [row["public"]["score"] for row in rows if row["public"]]

    @invariant()
    def no_entry_or_grade_changes_untold(self):
        work()
        visit = self.organizer.access()
        book = {grade.name: grade for grade in read_gradebook(visit).grades}
        entry_of = read_board(visit, "final").standings.entries
        grades = {}
        for student in self.present:
            grade = book[student.user.name]
            row = grade.row
            grades[student] = row and (entry_of[row.key], row.score, grade.reached)
            if student in self.grades and student not in self.told:
                assert grades[student] == self.grades[student], student.user.name
        self.grades, self.told = grades, set()

    @invariant()
    def what_was_saved_is_stored(self):
        stored = self.organizer.get(LINE).json()
        assert stored["title"] == self.saved["title"]
        for section in ("split", "rules", "score"):
            assert self.saved[section].items() <= stored[section].items()
        for student in self.present:
            team = Team.objects.filter(members__membership=student.membership).first()
            if team is None:
                assert not self.sent[student] and student not in self.notes
                continue
            assert self.sent[student] <= set(team.history.values_list("pk", flat=True))
            assert student not in self.chosen or team.chosen == [self.chosen[student]]
            assert self.notes.get(student, "") in team.method
            assert team.history.filter(counts=True).count() <= TOTAL_LIMIT
            assert len(teams.members_of(team)) <= 2


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_random_terms():
    quick = settings(
        max_examples=TERMS,
        stateful_step_count=STEPS,
        deadline=None,
        database=None,
        phases=[Phase.generate],  # shrinking a term would take minutes
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(0)(Term), settings=quick)
