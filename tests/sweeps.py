"""Shares the cases of a long sweep between `make test` and `make test-all`."""

import pytest


def sweep(cases, usual):
    """The cases for `parametrize`. The first `usual` of them are always run, and the rest are marked exhaustive."""
    cases = list(cases)
    return [*cases[:usual], *(pytest.param(case, marks=pytest.mark.exhaustive) for case in cases[usual:])]
