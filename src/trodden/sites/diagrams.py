"""A site's graph as text that Mermaid or Graphviz draws. Routes without an edge are left out."""

import re

from trodden.model.site import SiteMap


def mermaid(site_map: SiteMap) -> str:
    def text(label: str) -> str:
        return re.sub(r"[^\w /{}.:+*-]", lambda unsafe: f"#{ord(unsafe.group())};", label)

    nodes = [f'  {id_}["{text(label)}"]' for id_, label in _labels(site_map).items()]
    edges = [
        f"  {edge.producer} {'-.->' if edge.type == 'auth' else '-->'}|{edge.type}| {edge.consumer}"
        for edge in site_map.graph.edges
    ]
    return "\n".join(["flowchart LR", *nodes, *edges])


def dot(site_map: SiteMap) -> str:
    def text(label: str) -> str:
        return re.sub(r'["\\]', r"\\\g<0>", " ".join(label.split()))

    nodes = [f'  "{id_}" [label="{text(label)}"];' for id_, label in _labels(site_map).items()]
    edges = [
        f'  "{edge.producer}" -> "{edge.consumer}" '
        f"[label={edge.type}, style={'dashed' if edge.type == 'auth' else 'solid'}];"
        for edge in site_map.graph.edges
    ]
    return "\n".join(["digraph {", "  rankdir=LR;", "  node [shape=box];", *nodes, *edges, "}"])


def _labels(site_map: SiteMap) -> dict[str, str]:
    linked = {end for edge in site_map.graph.edges for end in (edge.producer, edge.consumer)}
    return {route.id: route.signature for route in site_map.routes if route.id in linked}
