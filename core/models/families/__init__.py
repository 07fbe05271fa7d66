"""Declares the built-in classifiers, with one module for each family."""
