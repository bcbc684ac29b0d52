"""Whether the project already uses a package, image or address that a suggestion brings in."""

from collections.abc import Iterable

from models.workarounds import outside_code
from models.workarounds.objections import objection_in
from models.workarounds.post_text import Kind, split_post
from models.workarounds.replies import person_of
from training_data.records import Issue, Post
from training_data.standing import still_stands

REPORTERS_NEEDED = 2


def is_in_use(name: str, advice: Post, threads: Iterable[Issue]) -> bool:
    """A maintainer has named it, or the logs of different reporters showed it before the advice was written."""
    if name == outside_code.OPAQUE:
        return False
    reporters, words = set[str](), outside_code.search_words(name).lower().split()
    for issue in threads:
        for post in (issue, *issue.comments):
            is_an_earlier_report = post.author == issue.author and post.created_at < advice.created_at
            if not ((post.by_maintainer or is_an_earlier_report) and _has_all(post, words)):
                continue
            if not post.by_maintainer:
                is_shown = outside_code.shows_in_use("\n".join(split_post(post.body).only(Kind.CODE)), name)
                if is_shown and still_stands(advice.created_at, post):
                    reporters.add(person_of(post))
            # Under the advice, a maintainer may name it only to ask what it is. Nor do their quotes count.
            elif post.created_at < advice.created_at or advice not in (issue, *issue.comments):
                content = split_post(post.body)
                if outside_code.names("\n".join(content.only(Kind.PROSE, Kind.CODE)), name):
                    return not objection_in(post, content)
    return len(reporters - {person_of(advice)}) >= REPORTERS_NEEDED


def _has_all(post: Post, words: list[str]) -> bool:
    """A quick test that spares most posts from being parsed."""
    body = post.body.lower()
    return all(word in body for word in words)
