"""Looks for what would make a score too good to hold on new rows, such as copies, repeating entities and leaks."""
