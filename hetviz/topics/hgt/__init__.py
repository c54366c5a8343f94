"""HGT's equation, edge by edge."""
