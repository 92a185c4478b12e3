"""Putting items in the order that some rules ask for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product

import networkx as nx

from sessions_app.guidance.orders import Order
from sessions_app.guidance.subjects import Subject


@dataclass(frozen=True)
class Arrangement:
    places: list[int]  # The items' indexes, in their new order.
    followed: set[Order]
    looped: set[Order]


def looped(orders: Collection[Order]) -> set[Order]:
    """The rules that cannot all hold, whatever the items are."""
    return _on_a_loop(_graph_of(orders))


def arrange(items: Sequence[Collection[str]], orders: Collection[Order]) -> Arrangement:
    """`items` are the terms that each holds. Rules on a loop are set aside, and the rest move as little as they can."""
    set_aside = looped(orders)
    graph = _graph_between(items, set(orders) - set_aside)
    # Rules about different things can meet in the same items: an office before another, and their leads the other way.
    if more := _on_a_loop(graph):
        set_aside |= more
        graph = _graph_between(items, set(orders) - set_aside)
    followed = {order for _, _, rules in graph.edges(data="rules") for order in rules}
    return Arrangement(list(nx.lexicographical_topological_sort(graph)), followed, set_aside)


def _graph_of(orders: Collection[Order]) -> nx.DiGraph:
    """Between subjects."""
    pairs = [(order, order.earlier, order.later) for order in orders if order.earlier and order.later]
    subjects = sorted({each for _, *pair in pairs for each in pair}, key=lambda each: (len(each.terms), each.label))
    graph = nx.DiGraph()
    for order, *pair in pairs:
        earlier, later = (next(subject for subject in subjects if subject.is_same_as(each)) for each in pair)
        _link(graph, earlier, later, {order})
    return graph


def _graph_between(items: Sequence[Collection[str]], orders: Collection[Order]) -> nx.DiGraph:
    def holding(subject: Subject | None) -> set[int]:
        return {at for at, held in enumerate(items) if subject is None or subject.is_in(held)}

    subjects, graph = _graph_of(orders), nx.DiGraph()
    graph.add_nodes_from(range(len(items)))
    for order in orders:
        if not (order.earlier and order.later):
            named = holding(order.earlier or order.later)
            others = holding(None) - named
            for a, b in product(named, others) if order.earlier else product(others, named):
                _link(graph, a, b, {order})
    # A before B and B before C put A before C, even in an answer that has no B.
    for first, paths in nx.all_pairs_shortest_path(subjects):
        for last, path in paths.items():
            rules = {order for step in nx.utils.pairwise(path) for order in subjects.edges[step]["rules"]}
            on_path = [holding(subject) for subject in (first, last)]
            for a, b in product(on_path[0] - on_path[1], on_path[1] - on_path[0]):
                _link(graph, a, b, rules)
    return graph


def _link(graph: nx.DiGraph, earlier: object, later: object, rules: set[Order]) -> None:
    graph.add_edge(earlier, later, rules=rules | graph.get_edge_data(earlier, later, {}).get("rules", set()))


def _on_a_loop(graph: nx.DiGraph) -> set[Order]:
    loops = (graph.subgraph(nodes) for nodes in nx.strongly_connected_components(graph))
    return {order for loop in loops for _, _, rules in loop.edges(data="rules") for order in rules}
