"""What pages call each key of a definition."""

from scoring.metrics import METRICS

LABELS = {
    "title": "Title",
    "slug": "Slug",
    "description": "The task, for students",
    "reading.sheet": "Sheet",
    "reading.header": "Header",
    "reading.separator": "Separator",
    "reading.decimal": "Decimal mark",
    "reading.names": "Columns' names",
    "reading.types": "Columns' types",
    "reading.missing": "Codes for missing values",
    "reading.keep_all_rows": "Keep every row, even empty ones, titles and totals",
    "unit.name": "One unit is a",
    "unit.column": "Rows of one unit share",
    "data.where": "Use only rows where",
    "data.outcome": "Outcome",
    "data.weight": "Weight each row by",
    "data.inputs": "Inputs",
    "data.files": "Each row's file is named by",
    "data.train_only": "Only in train.csv",
    "data.groups": "Group errors by it",
    "data.known_because": "Why it is known at prediction time",
    "data.date_order": "Dates",
    "data.id": "Ids",
    "data.truth": "The outcome without its noise",
    "data.credit": "Credit for the data",
    "data.can_be_looked_up": "Tell the class that these outcomes can be looked up",
    "score.metric": "Score",
    "score.also": "Further scores",
    **{
        f"score.{key}": field.title or key.replace("_", " ").capitalize()
        for metric in METRICS.values()
        for key, field in metric.takes.model_fields.items()
    },
    "split.kind": "Hide units",
    "split.column": "By the column",
    "split.hidden": "How many",
    "split.after": "Hide all that follows",
    "split.last": "Hide the last",
    "split.until": "Leave out all that follows",
    "split.public_rows": "Public rows",
    "split.outcomes_later": "Outcomes arrive later",
    "split.public": "Public share",
    "split.seed": "Seed",
    "rules.daily_limit": "Submissions a day",
    "rules.total_limit": "Submissions in all",
    "rules.team_size": "Largest team",
    "rules.refits": "Shared splits for refits",
    "rules.feedback": "Feedback",
    "rules.opens": "Opens",
    "rules.closes": "Closes",
    "rules.late_until": "Accept late work until",
    "rules.late_penalty": "Penalty for each day begun, in %",
    "rules.final_entries": "Final entries",
    "rules.reveals": "Reveal",
    "rules.hand_in": "Hand-ins",
    "rules.share_solution": "Share the hidden outcomes after the reveal",
    "references": "Reference models",
    "extra_tests": "Extra tests",
    "grading": "Grading rules",
    "rounds": "Rounds",
    "round_schedule": "The rounds' schedule",
}


def label_of(key: str) -> str:
    return LABELS.get(key, key)
