"""Each team's own methods, refitted on shared splits of the training rows."""
