"""Issues and comments as records: reading them, and what they say about each other."""
