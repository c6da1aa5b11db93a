"""Everything that an app starts in a later one, which it can't import."""

from django.db.models.signals import post_delete, post_save, pre_save

from competition.core.models import changed
from competition.courses.models import Course, Membership
from competition.debrief.ahead import start_revealed
from competition.definition.actions import split_in_use, split_replaced
from competition.definition.benchmarks import refuse_alias_of_benchmark
from competition.definition.editing import refits_changing
from competition.definition.models import Competition, Table
from competition.definition.rounds.opening import open_next_round
from competition.definition.states import opened, opening, rules_changed
from competition.leaderboard.invalidation import ON_THE_BOARDS, mark_stale
from competition.leaderboard.tasks import request_course_rebuilds, request_rebuild
from competition.organize.housekeeping.files import WITH_FILES, discard_files_of
from competition.organize.running.deleting import delete_readings
from competition.organize.running.exclusions import rescore_stand_ins
from competition.refits import receivers as refits
from competition.submissions import receivers as submissions
from competition.submissions.actions import exclusion_changed
from competition.submissions.deadlines import excuse_late_work, revealed
from competition.submissions.teams import history_shared


def connect_apps() -> None:
    changed.connect(request_course_rebuilds, Course)
    changed.connect(request_rebuild, Competition)
    revealed.connect(open_next_round)
    revealed.connect(start_revealed)
    opened.connect(open_next_round)
    opening.connect(submissions.carry_teams)
    rules_changed.connect(excuse_late_work)
    rules_changed.connect(submissions.follow_new_limit)
    split_in_use.connect(submissions.class_has_submitted)
    split_replaced.connect(submissions.delete_trials)
    split_in_use.connect(refits.class_has_refits)
    split_replaced.connect(refits.delete_refits)
    refits_changing.connect(refits.check_new_count)
    history_shared.connect(refits.share_refits)
    exclusion_changed.connect(rescore_stand_ins)
    pre_save.connect(refuse_alias_of_benchmark, Membership)
    for model in ON_THE_BOARDS:
        post_save.connect(mark_stale, model)
    post_delete.connect(delete_readings, Table)
    for model in WITH_FILES:
        post_delete.connect(discard_files_of, model)
