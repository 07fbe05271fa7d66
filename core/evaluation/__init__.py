"""Turns models' scores into counts, curves, calibration and costs, each with its uncertainty."""
