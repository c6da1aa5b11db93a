"""The reference models fitted again on other rows. This uses hidden outcomes."""

from scoring.resplits.bayes import ErrorRates, error_rates
from scoring.resplits.decomposing import BiasVariance, ErrorParts, bias_variance
from scoring.resplits.refitting import Refitted, Resplits, refit

__all__ = [
    "BiasVariance",
    "ErrorParts",
    "ErrorRates",
    "Refitted",
    "Resplits",
    "bias_variance",
    "error_rates",
    "refit",
]
