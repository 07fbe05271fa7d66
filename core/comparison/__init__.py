"""The models of one experiment, side by side."""
