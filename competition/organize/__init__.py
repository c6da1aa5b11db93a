"""Organizers' work that spans the other apps."""
