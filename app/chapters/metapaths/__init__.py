"""Metapaths: where one leads from a node, and which ones join two nodes."""

from dataclasses import replace

from chapters.metapaths import background_queries, builder, downloads, one_node, two_nodes
from hetviz.topics.metapaths.walks import start_of
from live.frame import Frame, Visit

ACTIONS = builder.ACTIONS | background_queries.ACTIONS | downloads.ACTIONS


def draw(visit: Visit) -> Frame:
    start = start_of(visit.graph, visit.scene)
    frame = Frame(shows=visit.graph.key(start))
    history = replace(visit.history, scene=visit.scene.but(node=frame.shows))
    page = two_nodes.draw if visit.scene.joined else one_node.draw
    return page(frame, replace(visit, history=history), start)
