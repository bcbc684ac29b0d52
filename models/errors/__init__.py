"""Pulls the errors out of a report, and tells whether two reports have the same one."""

from models.errors.extraction import extract_errors
from models.errors.identity import Error
from models.errors.recognition import with_known_error
from models.errors.sameness import same_error, shared_root

__all__ = ["Error", "extract_errors", "same_error", "shared_root", "with_known_error"]
