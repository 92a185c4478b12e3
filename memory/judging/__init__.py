"""Step 3: compare a new statement with the facts that it could clash with."""
