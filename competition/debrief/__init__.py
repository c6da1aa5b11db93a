"""The class discussion."""
