"""The models of one experiment, side by side."""

PRELOAD = f"{__name__}.preload"  # by name, since only worker processes may import it
