"""What each table and column means: by its format, its headings, its values, or the user."""
