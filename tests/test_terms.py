"""A sentence's terms are found, so that the screen can explain them."""

import pytest

from boundarylab.core.terms import terms_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Its AUC is 0.84, by cross-validation.", {"AUC", "Cross-validation"}),
        ("Use t* for a precision of 90%.", {"t*", "Precision"}),
        ("The odds ratios are wide.", {"Odds ratio"}),
        ("The auction's process is imprecise, and the rock is unsealed.", set()),
        ("The column 'recall' is left out.", set()),
    ],
)
def test_a_term_is_found_only_as_a_word_of_its_own(text, expected):
    assert set(terms_in(text)) == expected
