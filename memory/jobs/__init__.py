"""Background work. A job is a row with a lease; runners only wake up and look."""
