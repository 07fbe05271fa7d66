"""Declares the classifiers, and builds scikit-learn pipelines from those declarations."""
