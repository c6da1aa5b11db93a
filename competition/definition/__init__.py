"""A competition: its four parts, its split, its files and its rules."""
