import pytest


def slow_but_for(cases, *quick):
    """A test's cases, of which only `quick` run by default."""
    assert set(quick) <= set(cases)
    return [pytest.param(case, marks=() if case in quick else pytest.mark.slow) for case in cases]
