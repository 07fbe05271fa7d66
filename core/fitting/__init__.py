"""Fits models on an experiment's data, and gathers their predictions."""
