"""Step 4: work out what is believed from claims, edges and decisions."""
