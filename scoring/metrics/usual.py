"""Which metric the form suggests for an outcome, before the organizer has chosen one."""

from scoring.metrics import METRICS, OutcomeProfile


def has_rare_class(outcome: OutcomeProfile | None) -> bool:
    """Whether one class is so common that always naming it would look accurate."""
    return bool(outcome and METRICS["accuracy"].caution(outcome))


def usual_metric(outcome: OutcomeProfile | None, *, is_amount: bool) -> str:
    """The name of the metric for an amount, or else for classes."""
    if is_amount:
        return "mse"
    return "balanced_accuracy" if has_rare_class(outcome) else "accuracy"


def unitless_metric(outcome: OutcomeProfile | None, *, is_amount: bool, is_binary: bool) -> str:
    """The same for one of several outcomes, whose scores are averaged. Higher is better."""
    if is_binary:
        return "auc"
    return "r2" if is_amount else usual_metric(outcome, is_amount=False)
