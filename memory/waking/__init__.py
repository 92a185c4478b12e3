"""Rows are the truth. These only tell runners and sockets to look at them."""
