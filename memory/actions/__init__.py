"""The one write path: each change to a dataset is a named action that makes a revision."""
