"""One module for each family of classifiers."""
