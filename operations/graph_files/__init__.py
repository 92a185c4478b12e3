"""The whole graph as a file: GraphML, or one page that stands alone."""
