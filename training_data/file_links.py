"""The addresses in a report, and in its reporter's comments, that may lead to an attached file or a gist."""

import re
from datetime import datetime, timedelta

from training_data.markdown import Markup, read_markdown
from training_data.records import GHOST, Issue

STILL_ATTACHING = timedelta(days=30)
MOST_LINKS = 40

_ADDRESS = re.compile(r"https?://[^\s<>()\[\]\"'`|?#\\]{1,500}", re.IGNORECASE)
_MAY_BE_A_FILE = re.compile(r"/files/\d+/|\bgist\b|://[^/\s]{1,200}(?:/raw)?/[\w-]{1,40}/[\da-f]{20}", re.IGNORECASE)


def file_links(issue: Issue) -> dict[str, datetime]:
    """With when each was posted, newest first. Which of them may be fetched depends on the server."""
    own = (each for each in reversed(issue.comments) if each.author == issue.author != GHOST and not each.hidden)
    links: dict[str, datetime] = {}
    for post in (*(each for each in own if each.created_at - issue.created_at <= STILL_ATTACHING), issue):
        for line in read_markdown(post.body) if _MAY_BE_A_FILE.search(post.body) else ():
            # A template's example is in an HTML comment, and what a reply quotes is someone else's.
            if line.markup is not Markup.COMMENT and (post is issue or not line.is_quoted):
                addresses = (each.rstrip(".,;:!*_~") for each in _ADDRESS.findall(line.text))
                links.update((each, post.created_at) for each in addresses if _MAY_BE_A_FILE.search(each))
    return dict(list(links.items())[:MOST_LINKS])
