"""The figures of link prediction."""
