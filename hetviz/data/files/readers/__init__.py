"""One module per format. Each turns a file into tables, and decides nothing that needs others."""
