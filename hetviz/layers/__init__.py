"""Layers in plain torch. Each returns its output and a trace of the nodes asked for."""

from hetviz.layers.base import Layer
from hetviz.layers.gcn import GCNLayer, GCNTrace, NeighbourTerm
from hetviz.layers.hgt import AttentionTerm, HGTLayer, HGTTrace
from hetviz.layers.projection import InputProjection, ProjectionTrace
from hetviz.layers.rgcn import RelationTerm, RGCNLayer, RGCNTrace

Trace = RGCNTrace | HGTTrace

__all__ = [
    "AttentionTerm",
    "GCNLayer",
    "GCNTrace",
    "HGTLayer",
    "HGTTrace",
    "InputProjection",
    "Layer",
    "NeighbourTerm",
    "ProjectionTrace",
    "RGCNLayer",
    "RGCNTrace",
    "RelationTerm",
    "Trace",
]
