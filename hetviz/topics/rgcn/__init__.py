"""RGCN's equation, and the parts of its matrices."""
