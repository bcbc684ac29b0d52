"""A pasted log, as a report that can be triaged."""

from bot.clock import now
from bot.errors import UserError
from models.request import CHECK, LOOK_UP, Request
from training_data.records import Issue

MAX_CHARACTERS = 5_000_000


def pasted_report(text: str) -> Issue:
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"The log is over {MAX_CHARACTERS:,} characters long: paste the part around the error")
    text = text.replace("\r\n", "\n").replace("\0", "").strip("\ufeff\r\n")
    # A fence says that all of it is output. Text with fences of its own is a report, and is read as one.
    body = text if "```" in text or not text.strip() else f"```\n{text}\n```"
    return Issue(number=0, url="", body=body, created_at=now(), updated_at=now())


def request_for(report: Issue) -> Request:
    """A filed issue has a number, and a draft has a title."""
    return CHECK if report.number or report.title else LOOK_UP
