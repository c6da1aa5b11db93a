"""Each team's own method, fitted again on shared splits of the training rows.

`folds` draws the splits, `reading` reads a team's predictions for them, and `scorer` turns those
into `results`. `boards` and `methods` compare results, and `honesty` says which to doubt.
"""
