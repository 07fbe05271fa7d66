"""From scores to counts, curves, calibration, costs and their uncertainty."""
