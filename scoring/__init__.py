"""The arithmetic of Holdout: arrays in, dataclasses out, and no Django."""
