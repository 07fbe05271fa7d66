"""One thin script for each page of the dashboard."""
