"""Turns an experiment and its files into a problem: the data that its models are fitted and scored on."""
