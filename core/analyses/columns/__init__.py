"""The list of a table's columns: what each holds, what it is used for, and how well it predicts alone."""
