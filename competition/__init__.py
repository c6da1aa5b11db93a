"""The Holdout site: Django apps, in the order in which the data flows."""
