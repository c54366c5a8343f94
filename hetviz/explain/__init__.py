"""What is read from a network: its traces under a scene, attention and projections."""
