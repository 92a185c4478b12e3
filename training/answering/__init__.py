"""The examples from which the two reading models learn."""
