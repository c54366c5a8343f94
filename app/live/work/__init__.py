"""What users make, kept on disk so that it outlasts their page and the server."""
