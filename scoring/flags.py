"""What a board says in words: each flag is a sentence with its numbers, and what to do next."""

from dataclasses import dataclass

from scoring.wording import count_of, format_score, format_to, plural

FLAG_LABELS = {
    "split_variance": "too close to call",
    "one_unit": "no error bars",
    "one_row": "one row decides",
    "tuning_risk": "gain unproven",
    "over_tuned": "over-tuned",
    "same_rows": "chosen on these same rows",
    "parts_differ": "the two parts differ",
    "own_splits": "each team has its own split",
    "too_good": "unusually good",
    "same_predictions": "same predictions",
}


@dataclass(frozen=True)
class Flag:
    kind: str
    message: str
    advice: str


def split_variance(contenders: int, units: int, unit: str) -> Flag:
    return Flag(
        "split_variance",
        f"{count_of(contenders, 'team')} could be first: "
        f"on {count_of(units, unit)} their scores can't be told apart.",
        "Read each team's range of ranks, not its rank. "
        f"Another draw of hidden {plural(unit)} could put these teams in another order.",
    )


def one_unit(unit: str) -> Flag:
    return Flag(
        "one_unit",
        f"These scores come from {count_of(1, unit)}, so their standard errors are unknown, not 0.",
        f"Read nothing into the order. Comparing teams takes more hidden {plural(unit)}.",
    )


def one_row(share: float, units: int, unit: str) -> Flag:
    percent = "over 99%" if share > 0.99 else f"{share:.0%}"
    return Flag(
        "one_row",
        f"One of the {count_of(units, unit)} accounts for {percent} of this entry's error.",
        "Sort your predictions and look at both ends. "
        "A model can go far astray on inputs beyond those that it was trained on.",
    )


def tuning_risk(
    looks: int, gain: float, by_chance: float, decimals: int, units: int, unit: str
) -> Flag:
    return Flag(
        "tuning_risk",
        f"The last {count_of(looks, 'submission')} gained {format_to(gain, decimals)}. "
        f"By chance alone, {count_of(looks, 'look')} at {count_of(units, unit)} "
        f"can gain up to {format_to(by_chance, decimals)}.",
        f"The gain may be real, but the public {plural(unit)} can't show it. Compare your models "
        "by cross-validation on the training rows, and select your final entry by that.",
    )


def over_tuned(gap: float, se: float, unit: str) -> Flag:
    return Flag(
        "over_tuned",
        f"The public score flattered this entry by {format_score(gap, se)}, after allowing for "
        f"which {plural(unit)} were hard. Luck alone does that about 1 time in 100, or less.",
        "Choosing by the public score fits a model to the public rows. Next time, choose by "
        "cross-validation on the training rows, and use the board as a last check.",
    )


def same_rows(units: int, unit: str) -> Flag:
    return Flag(
        "same_rows",
        "There are no private rows: these entries were chosen on these same rows "
        f"({count_of(units, unit)}), so their scores may flatter them.",
        "Trust a score less the more submissions it took. Only fresh rows can confirm it.",
    )


def parts_differ(model: str, public: str, private: str) -> Flag:
    return Flag(
        "parts_differ",
        f"The public and private rows differ: with no tuning, {model} scored {public} on the "
        f"public rows and {private} on the private ones. So no team is flagged as over-tuned.",
        "A gap here may come from the rows, not from tuning. Ask what sets the two parts apart.",
    )


def own_splits(reference: str | None) -> Flag:
    return Flag(
        "own_splits",
        "Each team has its own split, so scores differ by the luck of the split too. "
        "They are not ranked.",
        f"Compare each team with {reference} on that same split."
        if reference
        else "Compare the differences between teams with the size of their standard errors.",
    )
