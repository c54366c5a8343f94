"""What the page "Link prediction" reads from a split and a model."""
