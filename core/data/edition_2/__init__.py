"""The guesses and data checks of formats 1 and 2. They are frozen, so that stored experiments keep their results."""
