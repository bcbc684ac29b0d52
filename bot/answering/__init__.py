"""Deciding what to say on an issue, and making GitHub show exactly that."""
