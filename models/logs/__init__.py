"""Finds the failure in a long log, among the errors that a program logs while it works."""
