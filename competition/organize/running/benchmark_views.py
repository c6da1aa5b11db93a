"""The page and the API's calls for benchmarks."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from ninja import Router, Status
from pydantic import BaseModel

from competition.core.errors import Refusal
from competition.core.shapes import Body
from competition.core.web import form_page
from competition.courses.access import user_of
from competition.definition.access import CompetitionAccess, access_to, for_organizers
from competition.definition.models import Benchmark
from competition.organize.running import benchmarks
from competition.submissions.access import upload_for, upload_in
from competition.submissions.models import Submission
from competition.submissions.queries import visible_scores
from scoring.inference.tally import Score

TRIALS_SHOWN = 50
router = Router()


class Named(Body):
    name: str = ""


class ShownBenchmark(BaseModel):
    """It has no scores while its predictions are for another split."""

    id: int
    name: str
    public: Score | None = None
    private: Score | None = None


class Benchmarks(BaseModel):
    rows: list[ShownBenchmark]


def shown_benchmark(benchmark: Benchmark) -> ShownBenchmark:
    fits = benchmarks.fits_of(benchmark).filter(solution=benchmark.competition.solution_id)
    public, private = fits.values_list("public_score", "private_score").first() or (None, None)
    return ShownBenchmark(id=benchmark.pk, name=benchmark.name, public=public, private=private)


@router.post("/submissions/{int:id}/benchmark", response=ShownBenchmark)
def add_benchmark(request: HttpRequest, id: int, body: Named) -> ShownBenchmark:
    """Make an organizer's submission a reference model."""
    access, submission = upload_for(user_of(request), Submission, id)
    access_to(access.user, access.competition.slug, organizer=True)
    return shown_benchmark(benchmarks.add(actor=access.user, submission=submission, name=body.name))


@router.get("/competitions/{slug}/benchmarks", response=Benchmarks)
def list_benchmarks(request: HttpRequest, slug: str) -> Benchmarks:
    """For organizers: every benchmark."""
    competition = access_to(user_of(request), slug, organizer=True).competition
    return Benchmarks(rows=[shown_benchmark(one) for one in competition.benchmarks.all()])


@router.post("/competitions/{slug}/benchmarks/{int:id}", response=ShownBenchmark)
def rename_benchmark(request: HttpRequest, slug: str, id: int, body: Named) -> ShownBenchmark:
    """Change its name on the boards."""
    access = access_to(user_of(request), slug, organizer=True)
    return shown_benchmark(
        benchmarks.rename(actor=access.user, competition=access.competition, pk=id, name=body.name)
    )


@router.delete("/competitions/{slug}/benchmarks/{int:id}", response={204: None})
def remove_benchmark(request: HttpRequest, slug: str, id: int) -> Status[None]:
    """Take it off the boards, and delete it."""
    access = access_to(user_of(request), slug, organizer=True)
    benchmarks.remove(actor=access.user, competition=access.competition, pk=id)
    return Status(204, None)


@form_page
@for_organizers
def page(request: HttpRequest, access: CompetitionAccess) -> HttpResponse:
    competition = access.competition
    if request.method == "POST":
        _change(request, access)
        return redirect("benchmarks", competition.slug)
    latest = benchmarks.trials(competition).order_by("-pk")[:TRIALS_SHOWN]
    context = {
        "access": access,
        "benchmarks": [shown_benchmark(one) for one in competition.benchmarks.all()],
        "trials": visible_scores(access, list(latest)),
        "why_not": benchmarks.PER_TEAM if competition.per_team else "",
        "max_name": benchmarks.MAX_NAME,
    }
    return render(request, "organize/benchmarks.html", context)


def _change(request: HttpRequest, access: CompetitionAccess) -> None:
    actor, competition, name = access.user, access.competition, request.POST.get("name", "")
    key = request.POST.get("id", "")
    match request.POST.get("do") if key.isdecimal() and len(key) < 18 else None:
        case "add":
            benchmarks.add(
                actor=actor, submission=upload_in(access, Submission, int(key)), name=name
            )
        case "rename":
            benchmarks.rename(actor=actor, competition=competition, pk=int(key), name=name)
        case "remove":
            benchmarks.remove(actor=actor, competition=competition, pk=int(key))
        case _:
            raise Refusal("Choose a submission or a benchmark first.")
