"""Sampling neighbours."""
