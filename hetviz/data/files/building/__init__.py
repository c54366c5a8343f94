"""Tables whose columns have roles, into nodes and edges."""
