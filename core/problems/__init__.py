"""From an experiment and its files to the data that its models are fitted and scored on."""
