"""One target through HAN and MAGNN, side by side."""
