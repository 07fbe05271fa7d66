"""Figures from results. They draw computed numbers, and compute no statistics."""
