"""The figures of the questions."""
