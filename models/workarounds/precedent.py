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
            if not all(word in post.body.lower() for word in words):
                continue
            content = split_post(post.body)
            if post.by_maintainer:
                # Under the advice, a maintainer may name it only to ask what it is. Nor do their quotes count.
                own_words = "\n".join(content.only(Kind.PROSE, Kind.CODE))
                is_a_reply = post.created_at >= advice.created_at and advice in (issue, *issue.comments)
                if not is_a_reply and outside_code.names(own_words, name):
                    return not objection_in(post, content)
            elif post.author == issue.author and post.created_at < advice.created_at:
                is_shown = outside_code.shows_in_use("\n".join(content.only(Kind.CODE)), name)
                reporters.update([person_of(post)] * (is_shown and still_stands(advice.created_at, post)))
    return len(reporters - {person_of(advice)}) >= REPORTERS_NEEDED
