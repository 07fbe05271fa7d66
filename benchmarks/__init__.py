"""Speed and honesty measurements: `python -m benchmarks NAME`."""
