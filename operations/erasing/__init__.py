"""Erasing: withdraw, then blank the words everywhere."""
