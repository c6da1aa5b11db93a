"""What the split saves by taking its table from the form, and not from the file."""

import io
from functools import partial

from benchmarks.speed import inputs
from benchmarks.speed.measure import duration, medians, report
from benchmarks.speed.site import running_site
from scoring.spec import Reading
from scoring.tables.reading import read_and_record


def as_workbook(frame):
    frame.to_excel(saved := io.BytesIO(), index=False)
    return saved.getvalue()


def main():
    with running_site() as site:
        site.server.stop()
        for name, rows, save in (
            ("CSV", 1_000_000, inputs.SAVED_BY["clean"]),
            ("Excel's CSV", 1_000_000, inputs.SAVED_BY["Excel"]),
            ("xlsx", 200_000, as_workbook),
        ):
            compare(site.course, f"{name}, {rows:,} rows", save(inputs.table(rows)))


def compare(course, name, content):
    from competition.definition.actions import add_table
    from competition.definition.source import keep_typed, typed_table

    table = add_table(course=course, name=name, content=content, size=len(content))
    read = partial(read_and_record, content)
    keep = partial(keep_typed, table, Reading(), read())
    reading, keeping, taking = medians(read, keep, partial(typed_table, table, Reading()), rounds=3)
    assert typed_table(table, Reading()).frame.equals(read().frame)
    report(f"{name}: keeping it, and taking it", keeping + taking, reading, "the file", faster=True)
    print(f"    of which keeping it: {duration(keeping)}", flush=True)
