"""Pulls the errors out of a report, and tells whether two reports have the same one."""

from models.errors.extraction import extract_errors, find_known
from models.errors.identity import Error, same_error, shared_root

__all__ = ["Error", "extract_errors", "find_known", "same_error", "shared_root"]
