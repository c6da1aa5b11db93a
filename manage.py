#!/usr/bin/env python
"""The `holdout` command, under the name that Django users expect."""

from competition.site.cli import main

if __name__ == "__main__":
    main()
