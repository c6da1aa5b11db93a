"""Reading a file of several outcomes: each one's target reads the columns that are named for it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from scoring.arrays import Values
from scoring.errors import BadInput
from scoring.predictions.choosing import candidates
from scoring.predictions.fields import Field
from scoring.predictions.problems import Problems
from scoring.predictions.values import PredictionFile
from scoring.tables.grid import name_key
from scoring.targets.target import Target
from scoring.wording import listed, quoted

RUN_TOGETHER = ("{}", "pred{}", "{}pred", "predicted{}", "{}hat", "prob{}", "{}prob", "x{}")
WORD_STARTS = r"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z])|^X(?=\d))"  # R reads the name 2020 as X2020
WORD_ENDS = r"(?:(?![^\W_])|(?<=[a-z])(?=[A-Z]))"
ABOUT_NAMES = {"no prediction column", "several prediction columns", "class columns"}


def columns_for(part: Target) -> list[str]:
    """What the sample file calls one outcome's columns."""
    own = part.columns
    return [f"{part.outcome}_{column}" for column in own] if own[1:] else [part.outcome]


def read_each(parts: Sequence[Target], file: PredictionFile) -> list[Values]:
    """Each outcome's predictions. Raises BadInput with the faults of them all."""
    fields = _fields_by_outcome(parts, file)
    if absent := [quoted(c) for p in parts if not fields[p.outcome] for c in columns_for(p)]:
        raise BadInput(
            "The file needs columns that are named for each outcome, as in sample_submission.csv. "
            f"There is none for {listed(absent)}.",
            causes=("no prediction column",),
        )
    faults, read, hints = Problems(), [], {}
    for part in parts:
        own = replace(file, fields=fields[part.outcome], problems=Problems(), hints=[])
        own.problems.ids, hints[part.outcome] = file.problems.ids, own.hints
        with faults.gathered():
            read.append(_read(part, replace(own, inputs=(), input_keys=set())))
    faults.raise_any()
    file.hints.extend(named_hints(hints))
    return read


def named_hints(hints: Mapping[str, list[str]]) -> list[str]:
    """Hints by outcome, each said once, with the outcomes that it is about."""
    alike = defaultdict(list)
    for outcome, own in hints.items():
        for hint in own:
            alike[hint].append(quoted(outcome))
    return [f"For {listed(names)}: {hint}" for hint, names in alike.items()]


def _read(part: Target, file: PredictionFile) -> Values:
    try:
        with file.problems.gathered():
            predicted = part.read(file)
        file.problems.raise_any()
    except BadInput as error:
        sentences = [f"For {quoted(part.outcome)}: {sentence}" for sentence in error.problems]
        if part.columns[1:] and ABOUT_NAMES.intersection(error.causes):
            sentences[-1] += f" The full names are {listed([*map(quoted, columns_for(part))])}."
        raise BadInput(*sentences, causes=tuple(error.causes)) from None
    return predicted


def _fields_by_outcome(parts: Sequence[Target], file: PredictionFile) -> dict[str, list[Field]]:
    """Each under the name that it would have in a file for that outcome alone."""
    sample = {
        column: (part.outcome, alone)
        for part in parts
        for column, alone in zip(
            columns_for(part), part.columns if part.columns[1:] else [part.outcome], strict=True
        )
    }
    spellings = {part.outcome: spellings_of(part.outcome) for part in parts}
    keys = {
        form.format(key): (part.outcome, part.outcome)
        for form in reversed(RUN_TOGETHER)
        for part in parts
        if (key := name_key(part.outcome))
    }
    fields = defaultdict(list)
    for field in candidates(file, own={*sample, *spellings}):
        best = max(_readings(field.name[:500], spellings), default=None)
        if found := sample.get(field.name) or keys.get(field.key) or (best and best[1]):
            outcome, name = found
            fields[outcome].append(replace(field, name=name, written=field.name))
    return fields


def spellings_of(outcome: str) -> re.Pattern[str]:
    """Its name as words of a column's, in any letter case and with any punctuation."""
    words = r"[\W_]*".join(re.findall(r"[^\W_]+", outcome)) or re.escape(outcome)
    return re.compile(f"{WORD_STARTS}(?i:{words}){WORD_ENDS}")


def _readings(
    column: str, spellings: Mapping[str, re.Pattern[str]]
) -> Iterator[tuple[tuple[int, ...], tuple[str, str]]]:
    """Each outcome that a column could be named for with the rest of its name, after a rank.

    The best stands at one end of the name, and is the longest: `rain_max_lower` is not of `rain`.
    """
    for outcome, spelling in spellings.items():
        for found in spelling.finditer(column):
            before, after = column[: found.start()], column[found.end() :]
            rank = (not (before and after), len(outcome), found[0] == outcome, -len(before))
            rest = before.rstrip("_. ") + after if before else re.sub(r"^[_. ]", "", after)
            yield rank, (outcome, rest or outcome)
