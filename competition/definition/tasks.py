from competition.core.jobs import handles
from competition.core.models import Job
from competition.definition.handouts import check_leaks

handles("check_leaks")(check_leaks)


@handles("prepare")
def prepare(job: Job) -> None:
    from competition.definition import preparing  # scikit-learn takes a second to import

    preparing.prepare(job)
