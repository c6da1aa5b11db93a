"""Settings, URLs, the worker and the `holdout` command."""
