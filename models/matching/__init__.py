"""The TF-IDF index of a repository, and the ranker and gate that judge what it finds."""
