"""The pictures beside the questions. They are plain markup, so that they also print."""
