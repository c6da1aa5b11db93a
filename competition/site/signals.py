"""Everything that an app starts in a later one, which it can't import."""

from competition.core.models import changed
from competition.courses.models import Course
from competition.debrief.tasks import start_after_the_reveal
from competition.definition.models import Competition
from competition.definition.signals import split_in_use, split_replaced
from competition.leaderboard.tasks import request_course_rebuilds, request_rebuild
from competition.submissions.splits import class_has_submitted, delete_trials


def connect_apps() -> None:
    changed.connect(request_course_rebuilds, Course)
    changed.connect(request_rebuild, Competition)
    changed.connect(start_after_the_reveal, Competition)
    split_in_use.connect(class_has_submitted)
    split_replaced.connect(delete_trials)
