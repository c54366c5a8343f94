"""The figures that set HAN beside MAGNN."""
