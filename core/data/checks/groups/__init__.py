"""Finds rows that belong together, so that a model can recognise one from another and merely recall its class.

`ids`, `runs` and `near_copies` propose groupings cheaply. `recognition` puts each to the same test: does keeping its
groups whole lower the quick forest's score? `search` runs them in order.
"""
