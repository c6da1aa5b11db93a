from competition.core.jobs import handles
from competition.core.models import Job
from competition.debrief.ahead import start_revealed
from competition.definition.models import Competition
from competition.organize.creating.uploads import read_columns
from competition.organize.records.erasure import wipe
from competition.organize.running.deleting import delete_competition
from competition.organize.running.rescoring import rescore

handles("read_table")(read_columns)
handles("delete")(delete_competition)
handles("wipe")(wipe)


@handles("rescore")
def rescore_and_debrief(job: Job) -> None:
    rescore(job)
    if (competition := job.subject_in(Competition)) and competition.revealed:
        start_revealed(competition)
