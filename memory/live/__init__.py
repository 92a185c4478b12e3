"""The socket that follows a dataset's revisions."""
