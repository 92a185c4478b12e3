"""The graph as one HTML file, with its data, styles and scripts inside."""

import base64
import hashlib
from pathlib import Path

import networkx as nx
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone


def as_page(graph: nx.MultiDiGraph) -> bytes:
    """Its own policy lets it run these two scripts and nothing else, and fetch nothing."""
    d3 = f"/*\n{_asset('vendor/d3/LICENSE')}*/\n{_asset('vendor/d3/d3.min.js')}"
    scripts = [d3, _asset("js/export/graph.js")]
    hashes = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    data = {
        "nodes": [{"key": key, **fields} for key, fields in graph.nodes(data=True)],
        "links": [{"source": source, "target": target, **fields} for source, target, fields in graph.edges(data=True)],
    }
    styles = _asset("css/tokens.css") + _asset("css/export.css")
    context = {"scripts": scripts, "hashes": hashes, "styles": styles, "data": data, "now": timezone.now()}
    return render_to_string("export/graph.html", graph.graph | context).encode()


def _asset(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")
