from competition.core.jobs import handles
from competition.core.models import Job


@handles("prepare")
def prepare(job: Job) -> None:
    from competition.definition import preparing  # scikit-learn takes a second to import

    preparing.prepare(job)
