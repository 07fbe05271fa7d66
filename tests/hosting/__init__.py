"""The real server, commands and cluster, under faults."""
