"""A project as a graph of scripts and the files between them."""

from collections.abc import Callable, Iterable
from pathlib import Path

import networkx

from leaklint.analysis import links
from leaklint.syntax import with_deep_stack
from leaklint.workspace import Workspace
from leaklint.workspace.options import Options


def stage_graph(
    scripts: Iterable[Path], workspace: Workspace, options_of: Callable[[Path], Options]
) -> "networkx.DiGraph[Path]":
    """Its nodes are in running order, as far as cycles allow. An edge says whether a leak takes it."""
    graph: networkx.DiGraph[Path] = networkx.DiGraph()
    for script in scripts:
        if not workspace.dependents.handovers.may_load(script):
            continue
        options, project = options_of(script), workspace.project
        for start, end, leaks in with_deep_stack(
            links, project.read(script), project, options.codes, options.models
        ):
            graph.add_edge(start, end, leaks=leaks or graph.get_edge_data(start, end, {}).get("leaks", False))
    cycles = networkx.condensation(graph)
    ordered: networkx.DiGraph[Path] = networkx.DiGraph()
    for cycle in networkx.topological_sort(cycles):
        ordered.add_nodes_from(sorted(cycles.nodes[cycle]["members"]))
    ordered.add_edges_from(graph.edges(data=True))
    return ordered
