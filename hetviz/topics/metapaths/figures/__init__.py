"""The figures of the metapath explorer."""
