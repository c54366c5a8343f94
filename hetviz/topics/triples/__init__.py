"""Triple scores in the plane: puzzles, their verdicts, and gradient descent's attempts."""
