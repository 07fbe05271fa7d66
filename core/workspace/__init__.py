"""One user's work, whatever shows it."""
