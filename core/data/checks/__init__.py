"""What would make a score too good to hold on new rows: copies, repeating entities, and leaks."""
