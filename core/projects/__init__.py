"""Work that is kept on disk as it is done: one SQLite file for each table that a user works on."""
