"""Step 3: choose what a new claim is compared with, and ask the judge."""
