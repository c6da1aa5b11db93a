"""The scores of labels as the starters write them, to tune how readily they name a rare class."""

from typing import NamedTuple


class LabelScore(NamedTuple):
    python: str  # of `actual` and `said`, which are places in CLASSES
    r: str  # of the confusion matrix `m`, and its margins `actual` and `said`, as shares
    of_one_class: bool = False


LABEL_SCORES = {
    "f1": LabelScore(
        "metrics.f1_score(actual == POSITIVE, said == POSITIVE)",
        "(2 * diag(m) / (actual + said))[[positive]]",
        of_one_class=True,
    ),
    "macro_f1": LabelScore(
        "metrics.f1_score(actual, said, average='macro')", "mean(2 * diag(m) / (actual + said))"
    ),
    "balanced_accuracy": LabelScore(
        "metrics.balanced_accuracy_score(actual, said)", "mean(diag(m) / actual)"
    ),
    "mcc": LabelScore(
        "metrics.matthews_corrcoef(actual, said)",
        "sum(diag(m) - actual * said) / sqrt((1 - sum(actual^2)) * (1 - sum(said^2)) + 1e-15)",
    ),
    "quadratic_kappa": LabelScore(
        "metrics.cohen_kappa_score(actual, said, weights='quadratic')",
        "1 - sum((row(m) - col(m))^2 * m) / sum((row(m) - col(m))^2 * outer(actual, said))",
    ),
}
