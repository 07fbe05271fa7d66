"""The fits that a user has seen, and their table under the costs that are on the board now."""
