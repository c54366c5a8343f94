"""Training a node classifier."""
