"""An excluded file's predictions may stand in for late ones, whose scores must then follow."""

from competition.courses.models import User
from competition.definition.models import Competition
from competition.refits.models import Refit
from competition.submissions.models import Submission


def rescore_stand_ins(
    competition: Competition, upload: Submission | Refit, actor: User, **_: object
) -> None:
    """With the competition locked, as a file is excluded or restored."""
    if upload.practice or not competition.solution or not competition.spec.split.outcomes_later:
        return
    since = [
        at for at, _ in competition.solution.facts.uploads if at >= upload.received_at.timestamp()
    ]
    sent = type(upload).objects.filter(teams__in=upload.teams.all(), practice=False)
    times = sent.filter(status="scored").values_list("received_at", flat=True)
    if not since or max(times, default=upload.received_at).timestamp() <= min(since):
        return
    # It imports pandas, which connecting the apps doesn't need.
    from competition.organize.running.rescoring import queue_rescore, ready_to_rescore

    because = "an organizer excluded or restored a file that could stand in for late predictions"
    queue_rescore(actor, ready_to_rescore(competition), because=because)
