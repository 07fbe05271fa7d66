"""Odds ratios for a logistic model, from a fit with no penalty."""
