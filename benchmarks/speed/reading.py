"""Read, check, align and score, as a worker does with the hidden rows in memory."""

import io
import math
import statistics

import pandas as pd

from benchmarks.speed import inputs
from benchmarks.speed.baselines import script
from benchmarks.speed.measure import report, timed
from scoring.predictions import read_predictions
from scoring.spec import validate_spec
from scoring.splits import make_split, write_file


def main():
    with script() as run_script:
        for rows, rounds in ((10_000, 21), (1_000_000, 3)):
            for ids in ("opaque", "numeric"):
                spec = validate_spec(
                    inputs.definition("reading", rows, numeric_ids=ids == "numeric")
                )
                split = make_split(inputs.table(rows + 1000), spec, int(inputs.rng.integers(2**31)))
                for order in ("in order", "shuffled"):
                    compare(f"{rows:,} rows, {ids} ids, {order}", split, order, rounds, run_script)


def compare(label, split, order, rounds, run_script):
    hidden, solution = split.hidden(), write_file(split, "solution.csv")
    frame = inputs.predictions(
        pd.read_csv(io.BytesIO(write_file(split, "test.csv"))), shuffled=order == "shuffled"
    )
    files = {program: save(frame) for program, save in inputs.SAVED_BY.items()}
    times = {name: [] for name in ("script", *files)}
    for _ in range(rounds):
        seconds, expected = run_script(solution, files["clean"])
        times["script"].append(seconds)
        for program, data in files.items():
            times[program].append(
                timed(lambda data=data, expected=expected: check(hidden, data, expected))
            )
    median = {name: statistics.median(own) for name, own in times.items()}
    report(label, median["clean"], median["script"], "the script", faster=True)
    for program in ("R", "Excel"):
        report(f"  as {program} saves it", median[program], median["clean"], "the clean file")


def check(hidden, data, expected):
    score = hidden.evaluate(read_predictions(data, hidden.expected).values).overall.score.score
    assert math.isclose(score, expected)
