"""Step 4: work out what is believed from passages, edges and decisions."""
