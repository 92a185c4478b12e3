"""The whole graph, as a file."""

from django.http import HttpRequest, HttpResponse
from ninja import Router

from memory.api.common import DATASET, download, visible_for
from memory.models import Role
from operations.graph_files.graph import as_graphml, graph_of
from operations.graph_files.page import as_page

router = Router(tags=["export and import"])
GRAPHML, HTML = "application/graphml+xml", "text/html"


@router.get(f"{DATASET}/graph.graphml", response=str, summary="Export the graph as GraphML")
def get_graphml(request: HttpRequest, name: str) -> HttpResponse:
    """For Gephi, Cytoscape, yEd or networkx."""
    return download(as_graphml(graph_of(visible_for(request, name, Role.READER))), GRAPHML, f"{name}.graphml")


@router.get(f"{DATASET}/graph.html", response=str, summary="Export the graph as a page")
def get_graph_page(request: HttpRequest, name: str) -> HttpResponse:
    """One interactive page that needs neither the server nor a network."""
    return download(as_page(graph_of(visible_for(request, name, Role.READER))), HTML, f"{name}.html")
