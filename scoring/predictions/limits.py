"""A prediction file's limits, which follow from the size of its competition."""

from scoring.tables.limits import TABLE_LIMITS, Limits

CELL_BYTES = 64  # a float at full length, in UTF-16 or in a workbook's XML


def limits_for(rows: int, inputs: int, classes: int) -> Limits:
    """Room for the inputs left in, and for enough wrong rows to say what is wrong with them."""
    columns = inputs + classes + 4  # the id, the prediction, and two kinds of index
    size = min(5_000_000 + rows * columns * CELL_BYTES, TABLE_LIMITS.upload_bytes)
    return Limits(
        upload_bytes=size,
        unpacked_bytes=min(2 * size, TABLE_LIMITS.unpacked_bytes),
        rows=max(min(10 * rows, TABLE_LIMITS.rows), rows) + 10_000,
        columns=2 * columns + 200,
    )
