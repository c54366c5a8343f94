"""Figures of one node's update that suit any layer."""
