"""The figures of “Sharing weights”."""
