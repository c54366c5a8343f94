"""The metapath explorer."""
