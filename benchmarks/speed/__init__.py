"""Holdout beside its baselines, timed in one run: python -m benchmarks.speed [SECTION...]"""
