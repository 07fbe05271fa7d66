"""From an experiment's data to a model's predictions."""
