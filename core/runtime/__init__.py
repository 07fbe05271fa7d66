"""Jobs, their cache, and the processes that run them. It knows nothing of classifiers."""
