"""Live classes: who is in them, where they are sent, their guesses, and a challenge with a hidden test."""
