"""The `holdout` command. Its help and `score` start without Django."""

import argparse
import io
import json
import os
import sys
from pathlib import Path

USAGE = """\
usage: holdout COMMAND [options]

  serve      run the site; --demo adds a simulated class
  worker     score submissions, where a broker is set
  adduser    make accounts, and print their API tokens and sign-in links
  score      score a file of predictions, with no server
  backup     write everything to one archive
  restore    read such an archive into an empty installation

`holdout COMMAND --help` says more. Django's own commands work too."""


def main() -> None:
    assert isinstance(sys.stdout, io.TextIOWrapper)
    # Redirected on Windows it would be a code page, which lacks letters of students' names.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help"):
        print(USAGE)
    elif command == "score":
        score(sys.argv[2:])
    else:
        # The arrays are small and the work is parallel already: more threads only contend.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ["DJANGO_SETTINGS_MODULE"] = "competition.site.settings"
        from django.core.management import execute_from_command_line

        execute_from_command_line(["holdout", *sys.argv[1:]])


def score(arguments: list[str]) -> None:
    from scoring.errors import BadInput
    from scoring.metrics import METRICS
    from scoring.offline import score_asked, score_files
    from scoring.wording import count_of, format_score, listed

    parser = argparse.ArgumentParser("holdout score", description="Score a file of predictions.")
    parser.add_argument(
        "solution", type=Path, help="the id, the outcomes, and any Weight and Usage"
    )
    parser.add_argument("predictions", type=Path)
    parser.add_argument("--metric", choices=METRICS, type=str.lower, help="by default mse")
    parser.add_argument(
        "--definition",
        type=Path,
        metavar="FILE",
        help="a competition.toml, or just its [score]: the metric, its keys and `also`",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options = parser.parse_args(arguments)
    try:
        solution, predictions = options.solution.read_bytes(), options.predictions.read_bytes()
        definition = options.definition and options.definition.read_bytes()
        result = score_files(solution, predictions, options.metric, definition)
    except OSError as error:
        sys.exit(f"Can't read {error.filename}: {error.strerror}.")
    except BadInput as error:
        sys.exit("\n".join(error.problems))
    if options.json:
        print(json.dumps(result))
        return
    parts = {"all": result, "public": result.get("public"), "private": result.get("private")}
    asked = score_asked(definition, options.metric)
    if unused := result.get("unused"):
        print(
            f"Not used from the solution: {listed(unused)}. To score several outcomes or by "
            "weights, name them in a --definition."
        )
    outcomes = result.get("outcomes", ())
    of = f" over {listed(outcomes)}" if outcomes else ""
    weighted = f", weighted by {result['weight']}," if "weight" in result else ""
    print(f"{asked.bound(outcomes).label}{of}{weighted} ± 1 standard error")
    for name, part in parts.items():
        if part:
            rows = count_of(part["n"], "row")
            print(f"{name:<8} {format_score(part['score'], part['se'])} on {rows}")
            for outcome, own in part.get("by_outcome", {}).items():
                print(f"{'':<8} {outcome}: {format_score(own['score'], own['se'])}")
            for metric in asked.also_metrics:
                found = part["also"].get(metric.name)
                shown = format_score(**found) if found else "is undefined for this file"
                print(f"{'':<8} {metric.label} {shown}")
