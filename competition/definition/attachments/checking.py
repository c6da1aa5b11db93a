"""The job that looks for hidden outcomes in an attachment."""

from django.db import transaction

from competition.core.models import Job
from competition.core.storage import open_stored
from competition.definition.actions import locked
from competition.definition.handouts import Handouts
from competition.definition.hidden import solution_of, split_of
from competition.definition.models import Attachment, Competition
from competition.definition.rounds.family import rounds_after, rounds_of
from competition.definition.row_files import hidden_files
from scoring.leaks import attached


def _rounds_at_risk(attachment: Attachment) -> list[Competition]:
    """Those with hidden outcomes that its own competition's split lacks."""
    competition = attachment.competition
    rounds = rounds_after(competition)
    if competition.spec.split.outcomes_later and attachment.audience == "class":
        rounds += rounds_of(competition)  # outcomes are uploaded to them, and not to the whole
    return [one for one in rounds if not one.revealed]


def check_attachment(job: Job) -> None:
    attachment = job.subject_in(Attachment)
    if attachment is None or (solution := attachment.competition.solution) is None:
        return
    job.report(0.1, f"Looking for hidden outcomes in “{attachment.name}”")
    others = [*Handouts.of(solution).running, *_rounds_at_risk(attachment)]
    splits = ((one.title, split_of(solution_of(one))) for one in others)
    ours = [(None, own) for own in hidden_files(solution.files)]
    theirs = [(one.title, own) for one in others for own in hidden_files(solution_of(one).files)]
    with open_stored(attachment.file) as file:
        leaks = attached.find(file, split_of(solution), splits, row_files=[*ours, *theirs])
    with transaction.atomic():
        locked(attachment.competition)
        if not Job.objects.filter(pk=job.pk).exists():  # deleted for the check that replaces it
            return
        for now in Attachment.objects.filter(pk=attachment.pk):
            now.accepted &= {leak.kind for leak in leaks} <= {leak.kind for leak in now.leaks}
            now.checked, now.leaks = True, leaks
            now.save()
