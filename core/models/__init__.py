"""Classifiers as declarations, and the pipelines built from them."""
