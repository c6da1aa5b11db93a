"""From the rules under `[[grading]]` and the boards to each team's points."""
