"""Standard errors, paired comparisons, ranks and flags: from predictions to boards."""
