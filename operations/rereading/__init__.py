"""Reading stored documents again with today's readers and models, as one revision that can be undone."""
