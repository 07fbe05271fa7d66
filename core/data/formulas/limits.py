"""The limits that keep a stranger's formula from using up time or memory. Past any of them it is refused."""

MOST_CHARACTERS = 10_000
DEEPEST = 40  # brackets, functions and operators inside one another; a chain such as a + b + c is one level
MOST_OPERATIONS = 200  # operators, and the arguments of functions
LONGEST_TEXT = 50_000  # bytes in one cell of joined text
MOST_TEXT = 200_000_000  # bytes in all the text that one formula makes, over all rows
