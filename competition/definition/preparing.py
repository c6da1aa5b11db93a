"""From a table and a definition to a solution: the split, its files and its reference models."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db import transaction

from competition.core.models import Job, Report
from competition.core.storage import store
from competition.courses.models import User
from competition.definition import actions
from competition.definition.benchmarks import fit_of, score_benchmarks
from competition.definition.facts import Facts
from competition.definition.handouts import Handouts
from competition.definition.hidden import config_of
from competition.definition.models import Competition, ReferenceFit, Solution, Table
from competition.definition.rounds.preparing import adopt_with_rounds, check_rounds, prepare_rounds
from competition.definition.row_files import divide_files
from competition.definition.source import source_of
from competition.definition.uploaded_outcomes import uploaded_for
from scoring.leaks import find_leaks
from scoring.metrics.formula import require_defined
from scoring.preview.summary import preview
from scoring.references import predict_reference, references_for
from scoring.spec import Spec
from scoring.splits import Split, corrected_by_row, later, make_split, write_file
from scoring.tables.reading import ReadTable
from scoring.wording import count_of


def prepare(job: Job) -> None:
    asked, competition = actions.PrepareArguments.of(job), job.subject_in(Competition)
    if competition is None:
        return
    spec, seed = asked.definition, asked.seed
    if asked.table:
        competition.table = Table.objects.get(pk=asked.table)
    job.report(0.05, "Reading the table")
    source = source_of(competition, spec)
    check_rounds(source.frame, spec, seed)

    def prepare_one(own: Competition, own_spec: Spec, own_seed: int, place: int) -> Solution:
        def report(progress: float, step: str) -> None:
            job.report((place + 1 + progress) / (len(spec.rounds) + 1), step)

        return solution_for(own, own_spec, own_seed, asked.corrections, source, report)

    solution = prepare_one(competition, spec, seed, -1)
    rounds = prepare_rounds(solution, seed, prepare_one)
    actor = User.objects.filter(pk=asked.actor or 0).first()
    adopt_with_rounds(actor=actor, solution=solution, rounds=rounds, seed=seed)


def solution_for(
    competition: Competition,
    spec: Spec,
    seed: int,
    corrections: Mapping[str, str],
    source: ReadTable,
    report: Report,
) -> Solution:
    """Split a table and check it for leaks. The solution is unused until it is adopted."""
    uploaded = uploaded_for(competition)
    table, read_as = later.filled(source.frame, uploaded), source.notes
    report(0.2, "Dividing the rows")
    split = later.timed(replace(make_split(table, spec.as_one_split, seed), spec=spec), uploaded)
    split = corrected_by_row(split, corrections)
    files = divide_files(
        competition.table, table, split, lambda share, step: report(0.2 + share / 5, step)
    )
    split, read_as = files.split, [*read_as, *files.notes]
    report(0.4, "Looking for leaks")
    handouts = Handouts(competition, spec)
    leaks = [*find_leaks(table, split), *files.leaks, *handouts.leaks(table, split, files.zips)]
    if split.left_out:
        read_as.append(f"Left out {count_of(split.left_out, 'row')} without an outcome.")
    return build_solution(
        competition,
        split,
        report,
        read_as,
        files.zips,
        leaks=leaks,
        checked_against=handouts.version,
        corrections=corrections,
    )


def build_solution(
    competition: Competition,
    split: Split,
    report: Report,
    read_as: list[str],
    zips: Mapping[str, str],
    **fields: Any,
) -> Solution:
    """Store a split with its reference models, unused until the competition points to it.

    `zips` are the split's, which are stored already.
    """
    spec = split.spec
    tests = [test.name for test in spec.extra_tests]
    hidden = {test: split.hidden(test) for test in ["", *tests]}
    references = references_for(spec, split)
    fits, predictions = [], {}
    for position, reference in enumerate(references):
        report(0.45 + 0.4 * position / len(references), f"Fitting “{reference.name}”"[:200])
        predicted = predictions[reference.name] = predict_reference(reference, split)
        scored = hidden[""].overall
        require_defined(
            split.metric,
            scored.outcome,
            predicted[scored.rows],
            f"the reference “{reference.name}”",
        )
        extra_scores = {
            test: hidden[test].evaluate(predict_reference(reference, split, test)).overall.score
            for test in tests
        }
        fits.append(
            fit_of(
                hidden[""],
                predicted,
                position=position,
                reference=reference,
                extra_scores=extra_scores,
            )
        )
    fits += score_benchmarks(competition, split, hidden[""], taken=predictions)
    report(0.85, "Writing the files")
    names = [*split.student_files, *split.solution_files]
    solution = Solution(
        competition=competition,
        definition=actions.definition_of(spec),
        split_file=store("splits", split.to_parquet()),
        files={name: zips.get(name) or store("splits", write_file(split, name)) for name in names},
        facts=Facts.of(split, max(test.expected.limits.upload_bytes for test in hidden.values())),
        preview=replace(preview(split, predictions), read_as=read_as),
        **fields,
    )
    with transaction.atomic():
        solution.save()
        for fit in fits:
            fit.solution = solution
        ReferenceFit.objects.bulk_create(fits)
    config_of(solution)  # kept from here, so that the first board needn't read the split
    return solution
