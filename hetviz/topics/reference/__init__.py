"""The Reference page's figures."""
