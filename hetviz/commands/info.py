"""`hetviz info`: what a graph holds."""

import argparse

from hetviz.commands.graph_option import add_graph_arguments, graph_from
from hetviz.commands.output import Commands, add_json_option, print_json, print_line, print_table
from hetviz.errors import listing


def add_parser(commands: Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser("info", help="count a graph's nodes and edges")
    add_graph_arguments(parser)
    add_json_option(parser)
    return parser


def run(args: argparse.Namespace) -> None:
    graph = graph_from(args, prints_notes=False)
    if args.json:
        print_json(
            {
                "name": graph.name,
                "description": graph.description,
                "nodes": {kind: len(nodes) for kind, nodes in graph.nodes.items()},
                "features": {kind: nodes.feature_names for kind, nodes in graph.nodes.items()},
                "relations": [
                    relation._asdict()
                    | {
                        "edges": len(edges),
                        "undirected": edges.undirected,
                        "attributes": list(edges.attributes),
                        "time": edges.time,
                    }
                    for relation, edges in graph.edges.items()
                ],
                "notes": graph.notes,
            }
        )
        return
    print_line(f"{graph.name}: {graph.node_count:,} nodes, {graph.edge_count:,} edges")
    if graph.description:
        print_line(graph.description)
    print_table(
        ("node type", "nodes", "features"),
        ((kind, f"{len(n):,}", f"{len(n.feature_names):,}") for kind, n in graph.nodes.items()),
    )
    print_table(
        ("source", "relation", "target", "attributes", "edges"),
        (
            (
                source,
                name + " (undirected)" * edges.undirected,
                target,
                listing(edges.attributes, 4),
                f"{len(edges):,}",
            )
            for (source, name, target), edges in graph.edges.items()
        ),
        text_columns=4,
    )
    for note in graph.notes:
        print_line(f"Note: {note}")
