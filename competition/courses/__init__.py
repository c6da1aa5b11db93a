"""People, sign-in, tokens, courses and rosters."""
