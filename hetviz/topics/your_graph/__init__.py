"""Reading and writing a user's graph."""
