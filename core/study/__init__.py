"""The experiment, and running it: fits, surfaces, the cache and the workers."""
