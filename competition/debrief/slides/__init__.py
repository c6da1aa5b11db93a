"""The debrief as slides: each has one chart, one sentence from the data, and one question."""
