"""Questions that are asked of a comparison: tuning, inspection, deciding and triage."""
