"""Finding the best model that a number of seconds allows, across families, their settings and blends of them."""
