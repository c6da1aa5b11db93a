"""What a board says in words: each flag is a sentence with its numbers, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.wording import count_of, format_score, format_to, joined, plural

FLAG_LABELS = {
    "split_variance": "too close to call",
    "one_unit": "no error bars",
    "one_row": "one row decides",
    "tuning_risk": "follows the board",
    "far_off": "far off",
    "implausibly_good": "implausibly good",
    "unproven_gain": "gain unproven",
    "best_of_many": "best of many",
    "over_tuned": "over-tuned",
    "same_rows": "chosen on these same rows",
    "parts_differ": "the two parts differ",
    "private_rows_later": "the private rows are later",
    "errors_persist": "errors persist",
    "own_splits": "each team has its own split",
    "late": "late",
    "missed_rounds": "missed a round",
    "rounds_left_out": "rounds left out",
    "outcomes_missing": "outcomes are missing",
    "best_of_entries": "best of several entries",
    "too_good": "unusually good",
    "same_predictions": "same predictions",
    "self_reported": "self-reported",
    "refit_leaks": "refit leaks",
}
CHOOSE_WELL = (
    "Compare your models by cross-validation on the training rows, "
    "and select your final entry by that."
)


@dataclass(frozen=True)
class Flag:
    kind: str
    message: str
    advice: str

    @property
    def label(self) -> str:
        """Its few words on a board."""
        return FLAG_LABELS[self.kind]


def split_variance(contenders: int, units: int, unit: str) -> Flag:
    """The board's flag for several teams whose ranges include rank 1."""
    return Flag(
        "split_variance",
        f"{count_of(contenders, 'team')} could be first: "
        f"on {count_of(units, unit)} their scores can't be told apart.",
        "Read each team's range of ranks, not its rank. "
        f"Another draw of hidden {plural(unit)} could put these teams in another order.",
    )


def one_unit(unit: str) -> Flag:
    """The board's flag for scores from a single unit, which have no standard error."""
    return Flag(
        "one_unit",
        f"These scores come from {count_of(1, unit)}, so their standard errors are unknown, not 0.",
        f"Read nothing into the order. Comparing teams takes more hidden {plural(unit)}.",
    )


def one_row(share: float, units: int, unit: str) -> Flag:
    """The flag for an entry with `share` of its loss in one unit."""
    percent = "over 99%" if share > 0.99 else f"{share:.0%}"
    return Flag(
        "one_row",
        f"One of the {count_of(units, unit)} accounts for {percent} of this entry's error.",
        "Sort your predictions and look at both ends. "
        "A model can go far astray on inputs beyond those that it was trained on.",
    )


def follows_board(agreed: int, judged: int) -> Flag:
    """`tuning_risk` for a team that sided with the board on `agreed` of `judged` changes."""
    return Flag(
        "tuning_risk",
        f"On {'all' if agreed == judged else f'{agreed} of'} {judged} close calls, this team built "
        "on a change if the board showed a gain, and dropped it if not.",
        f"Such small gains are mostly luck, which the private rows won't repeat. {CHOOSE_WELL}",
    )


def blends_by_board(probes: int) -> Flag:
    """`tuning_risk` for a team that weighted earlier submissions by their public scores."""
    return Flag(
        "tuning_risk",
        f"This team's best submission blends at least {probes} earlier ones, "
        "with more weight on those that the public score happened to like.",
        f"That fits the public rows' luck, which the private rows won't repeat. {CHOOSE_WELL}",
    )


def far_off(times: int) -> Flag:
    """The flag for errors over `times` as large as a constant's."""
    return Flag(
        "far_off",
        f"Vastly worse than a constant: its errors on the public rows are over {times} times as "
        "large. Such a score has no digits until the reveal, as they could give outcomes away.",
        "Check the column and its units. Then sort your predictions and look at both ends.",
    )


def implausibly_good(of_reference: bool, units: int, unit: str) -> Flag:
    """The flag for public errors far under a reference model's, or else a constant's."""
    against = "a fifth of a reference model's" if of_reference else "a thirtieth of a constant's"
    return Flag(
        "implausibly_good",
        f"On the {count_of(units, unit)} of this board, this entry's errors are under {against}.",
        "It may be a fine model, or these outcomes may have been looked up or worked out from "
        "feedback. Only rows that gave no feedback can confirm it.",
    )


def unproven_gain(
    looks: int, gain: float, by_chance: float, decimals: int, units: int, unit: str
) -> Flag:
    """Advice to a team whose gain is no more than so many submissions could make by chance."""
    return Flag(
        "unproven_gain",
        f"The last {count_of(looks, 'submission')} gained {format_to(gain, decimals)}. "
        f"By chance alone, {count_of(looks, 'look')} at {count_of(units, unit)} "
        f"can gain up to {format_to(by_chance, decimals)}.",
        f"The gain may be real, but the public {plural(unit)} can't show it. {CHOOSE_WELL}",
    )


def best_of_many(scores: int, flattery: float, expected: float, decimals: int, unit: str) -> Flag:
    """Advice to a team on how much the best of its scores overstates its model."""
    return Flag(
        "best_of_many",
        f"Taking the best of {count_of(scores, 'score')} flatters yours by about "
        f"{format_to(flattery, decimals)}: on fresh {plural(unit)} like these, expect nearer "
        f"{format_to(expected, decimals)}.",
        "It flatters more if you built on whatever scored well.",
    )


def over_tuned(gap: float, se: float, unit: str) -> Flag:
    """The flag for an entry whose public score was better than its private one beyond chance."""
    return Flag(
        "over_tuned",
        f"The public score flattered this entry by {format_score(gap, se)}, after allowing for "
        f"which {plural(unit)} were hard. Luck alone does that about 1 time in 100, and more "
        "often to the best of many scores.",
        "Choosing by the public score fits a model to the public rows. Next time, choose by "
        "cross-validation on the training rows, and use the board as a last check.",
    )


def same_rows(units: int | None, unit: str) -> Flag:
    """The flag for a board with no private rows. `units` is None if each team has its own."""
    rows = count_of(units, unit) if units else f"each team's own hidden {plural(unit)}"
    return Flag(
        "same_rows",
        "There are no private rows: these entries were chosen on these same rows "
        f"({rows}), so their scores may flatter them.",
        "Trust a score less the more submissions it took. Only fresh rows can confirm it.",
    )


def parts_differ(model: str, public: str, private: str) -> Flag:
    """The board's flag for an untuned model that scores differently on the two parts."""
    return Flag(
        "parts_differ",
        f"The public and private rows differ: with no tuning, {model} scored {public} on the "
        f"public rows and {private} on the private ones. So no team is flagged as over-tuned.",
        "A gap here may come from the rows, not from tuning. Ask what sets the two parts apart.",
    )


def private_rows_later() -> Flag:
    """The board's flag for a split by time whose public period comes first."""
    return Flag(
        "private_rows_later",
        "The private rows come after the public ones. A gap between an entry's two scores can come "
        "from tuning, from forecasting further ahead or from a change in the series. These can't "
        "be told apart, so no team is flagged as over-tuned.",
        "The ranks say who forecast this period best, with no feedback on it. Their ranges allow "
        "for luck like that in the training rows, but not for a lasting change in the series.",
    )


def errors_persist(widening: float) -> Flag:
    """The board's flag for a split by time whose standard errors are so many times as wide."""
    return Flag(
        "errors_persist",
        f"A whole period can be lucky, so standard errors here are {widening:.1f} times as wide.",
        "That allows for errors that last from one time to the next, as far as the training rows "
        "suggest. Ranges of ranks are widened by up to as much. A longer period tells forecasts "
        "apart better.",
    )


def own_splits(reference: str | None) -> Flag:
    """The board's flag for teams that are scored on different rows, and so not ranked."""
    return Flag(
        "own_splits",
        "Each team has its own split, so scores differ by the luck of the split too. "
        "They are not ranked.",
        f"Compare each team with {reference} on that same split."
        if reference
        else "Compare the differences between teams with the size of their standard errors.",
    )


def late(days: int) -> Flag:
    """The flag for a team that sent nothing on time."""
    return Flag(
        "late",
        f"This entry came {count_of(days, 'day')} late.",
        "Its score is as measured. Any penalty is taken from its points.",
    )


def best_of_entries(places: int) -> Flag:
    """The final board's flag where each team has several final entries."""
    return Flag(
        "best_of_entries",
        f"Each team stands with the best of up to {places} final entries on these same rows.",
        "That flatters its score a little, and makes its gap look smaller.",
    )


def outcomes_missing(missing: int, rows: int, side: str) -> Flag:
    """For a board on whose rows, named by `side`, so many have no outcome."""
    advice = "Everything is scored again whenever the organizers upload outcomes."
    whole = count_of(rows, f"{side} row")
    if missing == rows:
        message = f"No scores yet: this board waits for the outcomes of its {whole}."
    else:
        has, it = ("has", "it is") if missing == 1 else ("have", "they are")
        message = f"{missing:,} of the {whole} {has} no outcome so far, so {it} left out."
    return Flag("outcomes_missing", message, advice)


def missed_rounds(missed: Sequence[tuple[str, str]]) -> Flag:
    """`missed` names each round without an entry, and what stands in for one."""
    each = joined([f"{name} (scored as {stand_in})" for name, stand_in in missed])
    advice = "Every team is scored on the same rows, so skipping a hard round doesn't pay."
    return Flag("missed_rounds", f"It has no entry in {each}.", advice)


def rounds_left_out(names: Sequence[str]) -> Flag:
    """For revealed rounds that are scored by another metric than the whole."""
    message = f"This board leaves out {joined(list(names))}, where the score is still the old one."
    return Flag("rounds_left_out", message, "A round returns once it has been scored again.")
