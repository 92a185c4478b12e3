"""The export format: each version's lines, with their fields.

It is a promise, so it is spelt out here, and imports nothing from the tables or the API. A released version never
changes. The next takes over its unchanged records, and `upgrading` leads from one to the other.
"""
