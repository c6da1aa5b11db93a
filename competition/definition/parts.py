"""A competition's four parts and its rules, in plain words."""

from dataclasses import dataclass

from competition.core.web import when
from competition.definition.late_period import late_cost
from competition.definition.models import Competition, Solution
from scoring.wording import count_of, joined, listed, plural

FEEDBACK = {
    "score": "Each submission shows its score on the public rows.",
    "ladder": "A new public score is shown only when it beats your last by a standard error.",
    "blind": "No scores are shown until the reveal.",
}

NO_INPUTS = "There are no inputs: find the one prediction that does best for every row."


@dataclass(frozen=True)
class DefinitionPart:
    name: str
    headline: str
    detail: str


def four_parts(solution: Solution) -> list[DefinitionPart]:
    return [_unit(solution), _inputs_and_outcome(solution), _score(solution), _split(solution)]


def _unit(solution: Solution) -> DefinitionPart:
    unit, training = solution.spec.unit, solution.facts.sizes.training
    rows = count_of(training.rows, "row")
    if solution.facts.unit != unit.name or training.rows == training.units:
        detail = f"You get {rows} to train on."
    else:
        units = count_of(training.units, unit.name)
        detail = f"You get {rows} from {units} to train on."
        if solution.spec.split.kind not in ("time", "column"):  # these can cut through a unit
            detail += " The rows of one are never separated."
    return DefinitionPart("The unit", f"One {unit.name}", detail)


def _inputs_and_outcome(solution: Solution) -> DefinitionPart:
    data, instruction = solution.spec.data, solution.target.wording.instruction
    given = ["each row's file"] * bool(data.files) + data.inputs
    detail = f"From {listed(given)}." if given else NO_INPUTS
    detail = f"{detail} {instruction}".strip()
    return DefinitionPart("Inputs and outcome", f"Predict {data.outcome_name}", detail)


def _score(solution: Solution) -> DefinitionPart:
    metric = solution.metric
    better = "Higher" if metric.higher_is_better else "Lower"
    headline = metric.label[0].upper() + metric.label[1:]
    detail = f"The {metric.meaning}, with its standard error. {better} is better."
    data = solution.spec.data
    if data.weight in data.inputs:
        detail += f" Each row counts in proportion to its {data.weight}."
    elif data.weight:
        detail += f" Each row counts in proportion to its {data.weight}, which test.csv leaves out."
    if also := [further.label for further in solution.spec.score.also_metrics]:
        detail += f" Shown beside it, and not ranked: {joined(also)}."
    for further in solution.spec.score.also_metrics:
        if further.undefined is not None:  # the course's own, which nobody can look up
            detail += f" “{further.label}” is the {further.meaning}."
    return DefinitionPart("The score", headline, detail)


def _split(solution: Solution) -> DefinitionPart:
    if rounds := solution.spec.rounds:
        detail = f"The cut by {solution.spec.split.column} rolls forward after each reveal."
        return DefinitionPart("The hidden set", count_of(len(rounds), "round"), detail)
    design, sizes, unit = solution.spec.split, solution.facts.sizes, solution.facts.unit
    public, private = sizes.public.units, sizes.private.units
    outcomes = solution.spec.data.outcomes
    stratum = outcomes[0] if len(outcomes) > 1 else "the outcome"
    how = {
        "random": "Chosen at random.",
        "stratified": f"Chosen at random, in proportion to {design.column or stratum}.",
        "time": f"The latest by {design.column}.",
        "column": "Chosen by the organizer.",
        "per_team": "Chosen at random, and differently for each team.",
    }[design.kind]
    if periods := solution.facts.periods:
        use = (
            f"The first {public:,} ({periods[0]}) give feedback; "
            f"the last {private:,} ({periods[1]}) decide the result."
        )
    elif private:
        use = f"{public:,} public ones give feedback; {private:,} private ones decide the result."
    else:
        use = f"All of these {plural(unit)} give feedback."
    if design.outcomes_later:
        use += " Outcomes arrive later. A prediction counts only if it is sent before its outcome."
    return DefinitionPart("The hidden set", count_of(public + private, unit), f"{how} {use}")


def rules_in_words(competition: Competition) -> list[str]:
    rules = competition.rules
    limits = [
        f"{count_of(limit, 'submission')} {period}"
        for limit, period in ((rules.daily_limit, "a day"), (rules.total_limit, "in all"))
        if limit
    ]
    sentences = [
        f"{joined(limits)}. Rejected files and repeats don't count."
        if limits
        else "Submit as often as you like.",
        f"Teams of up to {rules.team_size}." if rules.team_size > 1 else "Everyone works alone.",
        FEEDBACK[rules.feedback],
        _final_entries(competition),
    ]
    if until := competition.late_until:
        sentences.append(
            f"Late work is accepted until {when(until)}. Each day begun costs "
            f"{late_cost(competition, 1)}, and it can't lower the mark for what you sent earlier."
        )
    if rules.hand_in:
        sentences.append(f"By the deadline, also hand in your {joined(rules.hand_in)}.")
    if rules.share_solution:
        sentences.append("The hidden outcomes are shared after the reveal.")
    return sentences


def _final_entries(competition: Competition) -> str:
    places = competition.rules.final_entries
    default = "latest" if competition.rules.feedback == "blind" else "best public one"
    if places == 1:
        return f"Your final entry is the submission that you choose, or else your {default}."
    return (
        f"Choose up to {places} final entries: the best of them on the private rows counts. "
        f"A place that you leave open goes to your next {default}."
    )
