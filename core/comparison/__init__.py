"""The models of one experiment, side by side."""

WORKER_SET_UP = f"{__name__}.preload"  # the module that every worker imports before its first task
