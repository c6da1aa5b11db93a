from contextlib import suppress
from functools import partial

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ninja import File, Router, Schema, Status, UploadedFile
from pydantic import BaseModel

from competition.core.errors import Conflict, Refusal
from competition.core.jobs import wait_for
from competition.core.shapes import FILE_ANSWER, Body, Omittable
from competition.core.web import download
from competition.courses.access import membership_in, user_of
from competition.courses.models import User
from competition.definition import actions, editing, row_files, states
from competition.definition.access import CompetitionAccess, access_to
from competition.definition.attachments.queries import attachments_for
from competition.definition.folds import FOLDS_FILE, refit_splits
from competition.definition.handouts import start_leak_check
from competition.definition.models import Competition, Solution, State
from competition.definition.parts import DefinitionPart, four_parts
from competition.definition.rounds.family import ListedRound, listed_rounds
from scoring.errors import BadInput
from scoring.spec import MAX_SPEC_BYTES, Rules, Scoring, SplitDesign, Unit, read_spec, write_spec
from scoring.splits import Sizes

router = Router()


class Defined(Schema):
    slug: str
    state: State
    warnings: list[str]
    leaks: list[str]
    read_as: list[str]


class ShownData(BaseModel):
    outcome: str | list[str]
    weight: Omittable[str] = None
    inputs: list[str]
    files: Omittable[str] = None
    train_only: list[str]
    known_because: dict[str, str]
    id: str


class ShownSplit(SplitDesign):
    seed: Omittable[int] = None


class Described(BaseModel):
    """Only organizers get the split's seed. Keys from `parts` on need a prepared split."""

    course: str
    slug: str
    title: str
    description: str
    unit: Unit
    score: Scoring
    state: State
    data: ShownData
    split: ShownSplit
    rules: Rules
    extra_tests: list[str]
    rounds: Omittable[list[ListedRound]] = None
    round_of: Omittable[str] = None  # the slug of its whole
    parts: Omittable[list[DefinitionPart]] = None
    files: Omittable[list[str]] = None
    sizes: Omittable[Sizes] = None
    classes: Omittable[list[str]] = None
    classes_by_outcome: Omittable[dict[str, list[str]]] = None  # with several outcomes
    prediction_columns: Omittable[list[str]] = None
    refit_splits: Omittable[int] = None  # what `rules.refits` comes to
    missing_outcomes: Omittable[int] = None  # hidden rows, with `split.outcomes_later`


class Opening(Body):
    accept: list[str] = []


@router.post("/competitions", response={201: Defined})
def create_competition(
    request: HttpRequest,
    spec: File[UploadedFile],
    data: File[UploadedFile],
    files: File[UploadedFile | None] = None,
) -> Status[Defined]:
    """Make a competition from a competition.toml and a table. It opens unless it has a leak.

    With `data.files`, `files` is a zip that holds a file for each row.
    """
    user, definition = user_of(request), read_spec(spec.read(MAX_SPEC_BYTES + 1))
    course = membership_in(user, definition.course, organizer=True).course
    row_files.require_named(definition, files)
    table = actions.add_table(
        course=course, name=data.name or "", content=data, size=data.size or 0
    )
    try:
        if files:
            row_files.add_to_table(row_files.store_zip(files), table)
        competition, job = actions.create_competition(actor=user, table=table, spec=definition)
        if wait_for(job).status != "done":
            competition.delete()
            raise Refusal(" ".join(job.problems) or "No worker prepared the table in time.")
    except (Refusal, BadInput):
        table.delete()
        raise
    return Status(201, _defined(user, definition.slug, opening=True))


def change_competition(
    request: HttpRequest,
    slug: str,
    spec: File[UploadedFile],
    response: HttpResponse,
    files: File[UploadedFile | None] = None,
) -> Defined:
    """Replace the definition, and perhaps the zip. A new split that has a leak leaves a draft."""
    access = access_to(user_of(request), slug, organizer=True)
    user, competition = access.user, access.competition
    definition = read_spec(spec.read(MAX_SPEC_BYTES + 1), replacing=competition.spec)
    save = partial(editing.redefine, actor=user, competition=competition, spec=definition)
    row_files.require_named(definition, files)
    table = row_files.with_other_zip(competition.table, files) if files else None
    try:
        # The wording waits for the split, so that a refusal changes nothing.
        job = save(if_match=request.headers.get("If-Match", "*"), wording_first=False, table=table)
        if job and wait_for(job).status != "done":
            actions.discard_failed_split(competition=competition)
            refusal = Conflict if actions.split_is_fixed(competition) else Refusal
            raise refusal(" ".join(job.problems) or "The split is still waiting for a worker.")
    except (Refusal, BadInput):
        if table and not actions.unfinished_split(competition):
            table.delete()
        raise
    if job:
        save()
    answer = _defined(user, definition.slug, opening=bool(job) and competition.published)
    response["ETag"] = editing.version_of(Competition.objects.get(pk=competition.pk))
    return answer


def _defined(user: User, slug: str, *, opening: bool) -> Defined:
    competition = access_to(user, slug).competition
    if opening:
        with suppress(Conflict):  # the answer says that it is a draft, and names the leaks
            states.open_draft(actor=user, competition=competition)
    elif check := start_leak_check(competition):
        wait_for(check)
    access = access_to(user, slug)
    solution = access.solution
    return Defined(
        slug=slug,
        state=access.competition.state,
        warnings=warnings_of(solution),
        leaks=list(dict.fromkeys(leak.kind for leak in solution.leaks)),
        read_as=solution.preview.read_as,
    )


def warnings_of(solution: Solution) -> list[str]:
    """For organizers only, as they tell of hidden rows."""
    return [leak.message for leak in solution.leaks] + [
        warning.message for warning in solution.preview.warnings
    ]


def get_competition(request: HttpRequest, slug: str, response: HttpResponse) -> Described:
    """The four parts, the rules and the state. The ETag is the definition's, for If-Match."""
    access = access_to(user_of(request), slug)
    response["ETag"] = editing.version_of(access.competition)
    return describe(access)


def read_competition(request: HttpRequest, slug: str) -> Described:
    return describe(access_to(user_of(request), slug))


@router.post("/competitions/{slug}/open", response=Described)
def open_draft(request: HttpRequest, slug: str, body: Opening | None = None) -> Described:
    """Open a draft. `accept` must list the kind of each of its leaks."""
    access = access_to(user_of(request), slug, organizer=True)
    accept = body.accept if body else []
    states.open_draft(actor=access.user, competition=access.competition, accept=accept)
    return read_competition(request, slug)


@router.get("/competitions/{slug}/competition.toml", openapi_extra=FILE_ANSWER)
def export_definition(request: HttpRequest, slug: str) -> HttpResponseBase:
    """For organizers: the definition, without its seed."""
    spec = access_to(user_of(request), slug, organizer=True).competition.spec
    return download("competition.toml", write_spec(spec).encode())


@router.post("/competitions/{slug}/close", response=Described)
def close(request: HttpRequest, slug: str) -> Described:
    """Stop taking submissions now."""
    access = access_to(user_of(request), slug, organizer=True)
    states.close(actor=access.user, competition=access.competition)
    return read_competition(request, slug)


@router.post("/competitions/{slug}/reopen", response=Described)
def reopen(request: HttpRequest, slug: str) -> Described:
    """Take submissions from now on, dropping any scheduled time that would prevent it."""
    access = access_to(user_of(request), slug, organizer=True)
    states.reopen(actor=access.user, competition=access.competition)
    return read_competition(request, slug)


def describe(access: CompetitionAccess) -> Described:
    competition, spec = access.competition, access.competition.spec
    times = {
        "opens": competition.opens,
        "closes": competition.deadline,
        "late_until": competition.late_until,
        "reveals": competition.reveals,
    }
    seed = competition.seed if access.organizer else None
    answer = Described(
        **{key: getattr(spec, key) for key in ("course", "slug", "title", "description")},
        unit=spec.unit,
        score=spec.score,
        state=competition.state,
        data=ShownData(**vars(spec.data) | {"id": spec.id_column}),
        split=ShownSplit(**vars(spec.split) | {"seed": seed}),
        rules=spec.rules.model_copy(update=times),
        extra_tests=[test.name for test in spec.extra_tests],
    )
    answer.round_of = competition.whole.slug if competition.whole else None
    if competition.has_rounds:
        answer.rounds, answer.files = listed_rounds(competition), []
    elif solution := competition.solution:
        facts, answer.parts = solution.facts, four_parts(solution)
        answer.sizes = facts.sizes
        answer.missing_outcomes = facts.missing_outcomes if facts.scored else None
        answer.refit_splits = refit_splits(competition)
        folds = [FOLDS_FILE] if answer.refit_splits else []
        answer.files = facts.student_files + folds + [one.name for one in attachments_for(access)]
        answer.classes, answer.prediction_columns = facts.classes, facts.prediction_columns
        answer.classes_by_outcome = facts.classes_by_outcome or None
    return answer
