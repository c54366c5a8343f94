"""The figures of triple scores in the plane."""
