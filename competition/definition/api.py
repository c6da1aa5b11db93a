from typing import Any

from django.http import HttpRequest, HttpResponseBase
from ninja import File, Router, Status, UploadedFile

from competition.core.errors import Refusal
from competition.core.jobs import wait_for
from competition.core.web import download
from competition.courses.access import membership_in, user_of
from competition.definition import actions
from competition.definition.access import Visit, visit_to
from competition.definition.parts import four_parts
from scoring.errors import BadInput
from scoring.spec import MAX_SPEC_BYTES, read_spec, write_spec

router = Router()


@router.post("/competitions", response={201: dict[str, Any]})
def create_competition(
    request: HttpRequest, spec: File[UploadedFile], data: File[UploadedFile]
) -> Any:
    """Make a competition from a competition.toml and a table, and open it."""
    user, definition = user_of(request), read_spec(spec.read(MAX_SPEC_BYTES + 1))
    course = membership_in(user, definition.course, organizer=True).course
    table = actions.add_table(
        course=course, name=data.name or "", content=data, size=data.size or 0
    )
    try:
        competition, job = actions.create_competition(actor=user, table=table, spec=definition)
        if wait_for(job).status != "done":
            competition.delete()
            raise Refusal(" ".join(job.problems) or "No worker prepared the table in time.")
    except (Refusal, BadInput):
        table.delete()
        raise
    actions.publish(actor=user, competition=competition)
    leaks = visit_to(user, competition.slug).solution.leaks
    return Status(201, {"slug": competition.slug, "warnings": [leak["message"] for leak in leaks]})


@router.get("/competitions/{slug}")
def read_competition(request: HttpRequest, slug: str) -> dict[str, Any]:
    """The four parts, the rules and the state."""
    return describe(visit_to(user_of(request), slug))


@router.get("/competitions/{slug}/competition.toml")
def export_definition(request: HttpRequest, slug: str) -> HttpResponseBase:
    """For organizers: the definition, without its seed."""
    spec = visit_to(user_of(request), slug, organizer=True).competition.spec
    return download("competition.toml", write_spec(spec).encode())


@router.post("/competitions/{slug}/close")
def close(request: HttpRequest, slug: str) -> dict[str, Any]:
    visit = visit_to(user_of(request), slug, organizer=True)
    actions.close(actor=visit.user, competition=visit.competition)
    return read_competition(request, slug)


@router.post("/competitions/{slug}/reopen")
def reopen(request: HttpRequest, slug: str) -> dict[str, Any]:
    visit = visit_to(user_of(request), slug, organizer=True)
    actions.reopen(actor=visit.user, competition=visit.competition)
    return read_competition(request, slug)


def describe(visit: Visit) -> dict[str, Any]:
    competition = visit.competition
    definition, solution = competition.definition, competition.solution
    shown = {
        key: definition[key] for key in ("course", "slug", "title", "description", "unit", "score")
    }
    data = {
        key: definition["data"][key] for key in ("outcome", "inputs", "train_only", "known_because")
    }
    times = {
        "opens": competition.opens,
        "closes": competition.deadline,
        "reveals": competition.reveals,
    }
    answer = {
        **shown,
        "state": competition.state,
        "data": {**data, "id": competition.spec.id_column},
        "split": {**definition["split"], **({"seed": competition.seed} if visit.organizer else {})},
        "rules": definition["rules"] | times,
        "extra_tests": [test.name for test in competition.spec.extra_tests],
    }
    if solution:
        answer["parts"] = [vars(part) for part in four_parts(solution)]
        answer["files"] = solution.facts["student_files"]
        answer |= {key: solution.facts[key] for key in ("sizes", "classes", "prediction_columns")}
    return answer
