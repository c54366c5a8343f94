"""Sparse operators that let a layer update every node at once. They hold no weights."""
