"""What the rows' files give away, though they are renamed."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd

from scoring.leaks.checked_rows import CheckedRows
from scoring.leaks.leak import Leak, quoted_names, without_inputs
from scoring.leaks.order import LIKENESS, new_ids
from scoring.row_files.archive import Archive, Member
from scoring.splits import Split
from scoring.splits.layout import IGNORED, ROW, TRAIN, USAGE
from scoring.tables.labels import as_labels
from scoring.wording import quoted

# An extension says nothing that a model should learn. A size may: busy pictures are larger.
EXTENSION_LIKENESS, SIZE_LIKENESS = 0.05, 0.8
ROWS_COMPARED = 200


def find(
    table: pd.DataFrame, split: Split, archive: Archive, members: Sequence[Member]
) -> list[Leak]:
    """Every leak through `members`, the files of the split's rows."""
    by_row = dict(zip(split.frame[ROW].tolist(), members, strict=True))
    found = {leak.kind: leak for leak in _identical(split, archive, members)}
    for own in split.by_outcome:
        checked = CheckedRows.of(table, own)
        files = [by_row[row] for row in checked.rows.tolist()]
        for leak in (*_extension_or_size(checked, files), *_kept_names(checked, files)):
            found.setdefault(f"{leak.kind} {leak.columns}", leak)
    return list(found.values())


def _identical(split: Split, archive: Archive, members: Sequence[Member]) -> Iterator[Leak]:
    """Only files whose checksum and size are on both sides need to be read."""

    @cache
    def digest(member: Member) -> bytes:
        state = hashlib.sha256()
        for chunk in archive.chunks(member):
            state.update(chunk)
        return state.digest()

    training, hidden = defaultdict(list), []
    for member, usage in zip(members, split.frame[USAGE].tolist(), strict=True):
        if usage == TRAIN:
            training[member.info.CRC, member.size].append(member)
        elif usage != IGNORED:
            hidden.append(member)
    alike = training.keys() & {(member.info.CRC, member.size) for member in hidden}
    originals = {digest(member): member for key in alike for member in training[key]}
    copies = [m for m in hidden if (m.info.CRC, m.size) in alike and digest(m) in originals]
    if copies:
        copy, original = copies[0], originals[digest(copies[0])]
        example, advice = f"{quoted(copy.path)} and {quoted(original.path)}", "Remove the copies."
        if copy is original:
            example = quoted(copy.path)
            advice = f"To keep a file's rows together, make “{split.spec.data.files}” unit.column."
        yield Leak(
            "duplicate_files",
            f"Identical files are on both sides of the split: {len(copies):,} of the "
            f"{len(hidden):,} hidden rows' files can be found, with an outcome, among the "
            f"training rows', such as {example}. {advice}",
            [],
        )


def _extension_or_size(checked: CheckedRows, files: list[Member]) -> Iterator[Leak]:
    outcome, extensions = checked.spec.data.outcome, [member.extension for member in files]
    if _likeness(checked, files, extensions) >= EXTENSION_LIKENESS:
        kinds = quoted_names([name or "none" for name in sorted(set(extensions))])
        yield Leak(
            "file_type_predicts_outcome",
            f"A file's extension ({kinds}) helps to predict “{outcome}”, and students see it. "
            "Save all the files in one format.",
            [],
        )
    if _likeness(checked, files, [member.size for member in files]) >= SIZE_LIKENESS:
        yield Leak(
            "file_size_predicts_outcome",
            f"A file's size alone all but gives “{outcome}”, so students needn't open it. "
            "See whether the files were made or saved in different ways.",
            [],
        )


def _likeness(checked: CheckedRows, files: list[Member], keys: list[str] | list[int]) -> float:
    """Of the outcomes of rows that are next to each other by their keys, with ties shuffled."""
    if len(set(keys)) < 2:
        return 0.0
    one_row_each = np.array(list({member: row for row, member in enumerate(files)}.values()))
    rows = np.random.default_rng(0).permutation(one_row_each)
    order = rows[np.argsort(pd.factorize(pd.Series(keys), sort=True)[0][rows], kind="stable")]
    return checked.likeness(order[:-1], order[1:])


def _kept_names(checked: CheckedRows, files: list[Member]) -> Iterator[Leak]:
    spec = checked.spec
    rows = np.random.default_rng(0).permutation(len(files))[:ROWS_COMPARED]
    stems = [_stem(files[row]) for row in rows]

    def holds_names(name: str) -> bool:
        column = checked.column(name, rows)
        if column.dtype.kind == "f" or column.nunique() < len(set(stems)) / 2:
            return False
        cells = as_labels(column).fillna("").str.casefold()
        return sum(map(_mentions, cells, stems)) > len(rows) / 2

    if names := [name for name in spec.data.inputs if name != spec.data.id and holds_names(name)]:
        yield Leak(
            "file_names_kept",
            f"The files' original names are in {quoted_names(names)}, which students get. "
            "A name or a folder can give the outcome away.",
            names,
            without_inputs(spec, names),
        )
    # Ids that are the files' names are usual, and are kept on purpose.
    if (kept := spec.data.id) and holds_names(kept):
        ids = as_labels(checked.column(kept))
        outcomes = as_labels(checked.column(spec.data.outcomes[0], rows)).str.casefold()
        spelt = sum(map(_mentions, ids.iloc[rows].str.casefold(), outcomes)) > len(rows) / 2
        if spelt or _likeness(checked, files, ids.tolist()) >= LIKENESS:
            yield Leak(
                "file_names_kept",
                f"The kept id “{kept}” holds the files' original names, which give "
                f"“{spec.data.outcome}” away. Leave data.id out to get random ids.",
                [kept],
                new_ids(spec, kept),
            )


def _stem(member: Member) -> str:
    name = member.parts[-1]
    return name[: len(name) - len(member.extension)].casefold()


def _mentions(text: str, word: str) -> bool:
    """As a whole word or number: “cat12” mentions “cat” and “12”, but not “1”."""

    def spaced(words: str) -> str:
        return " ".join(["", *re.findall(r"\d+|[^\W\d_]+", words[:1_000]), ""])

    return spaced(word) in spaced(text)
