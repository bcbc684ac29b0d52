"""Tells which errors came from an attached file, so that a reader knows where to find them."""

from collections.abc import Sequence
from dataclasses import replace

from models.errors import Error, shared_root
from models.logs.failures import fenced
from models.matching.later_logs import ErrorsIn, with_later_logs
from training_data.records import Issue


def file_with(errors: Sequence[Error], issue: Issue, errors_in: ErrorsIn) -> str | None:
    """The name of the issue's attached file, if it shares one of the errors and the reporter's own text does not."""
    if issue.attached is None:
        return None
    in_the_file = errors_in("", fenced(issue.attached.text))
    written = with_later_logs(replace(issue, attached=None), errors_in)
    is_only_there = shared_root(errors, in_the_file) and not shared_root(errors, errors_in(written.title, written.body))
    return issue.attached.file if is_only_there else None
