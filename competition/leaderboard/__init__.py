"""Standings, flags and grades."""
