import sys

import pytest


@pytest.fixture(autouse=True)
def deep_recursion():
    """A net's value is found by following its gates back, through many cycles."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(100_000)
    yield
    sys.setrecursionlimit(usual)
