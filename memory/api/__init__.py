"""The JSON API of datasets, documents and beliefs."""
