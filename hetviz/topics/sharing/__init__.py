"""Sharing weights between relations: mixing bases, low-rank fits, sweeps and parameter counts."""
