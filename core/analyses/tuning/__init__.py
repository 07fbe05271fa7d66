"""Finding good settings by cross-validation inside the training rows."""
