"""Slash commands: finding them in a comment, checking who gave them, and carrying them out."""
