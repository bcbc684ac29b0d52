"""Makes a passage fit to quote. Every check reads the text as it will be posted."""

import re
from collections.abc import Callable
from dataclasses import replace

from models.safe_markdown import as_shown, visible
from models.secrets import mask_secrets
from models.verdict import Workaround
from models.workarounds.outside_code import brought_in
from models.workarounds.post_text import Kind
from models.workarounds.replies import Suggestion
from models.workarounds.safety import caution_for, links_to_download
from training_data.records import Comment, Post
from training_data.standing import may_have_hidden_role, may_vouch

UNCHECKED_NOTICE = "It brings in code from outside the project, and no maintainer has checked it."
MOST_NAMES_LOOKED_UP = 5

_DENIES_THE_PROBLEM = re.compile(r"(?i)\b(?:on my (?:machine|computer|end|side)|(?:not|n.?t|unable to) (?:\w+ )?repro)")

IsInUse = Callable[[str, Post], bool]


def vetted(suggestion: Suggestion, text: str, is_in_use: IsInUse, *, pinned: bool = False) -> Workaround | None:
    """None if not even a link to it is safe."""
    issue, post, content = suggestion.posted.issue, suggestion.posted.post, suggestion.posted.content
    text = mask_secrets(visible(text))
    if (shown := as_shown(text)) != mask_secrets(shown):  # a secret that is spelt with markup
        text = shown = mask_secrets(shown)
    # GitHub does not say when a report was last edited, so a confirmation may have been of another text.
    confirmations = suggestion.confirmations if isinstance(post, Comment) else []
    backers = [post, *(reply for reply in confirmations if not _DENIES_THE_PROBLEM.search(reply.body))]
    names = brought_in(shown, issue.url)
    workaround = Workaround(
        url=post.url,
        number=issue.number,
        comment_id=post.id if isinstance(post, Comment) else None,
        text=text,
        created_at=post.created_at,
        confirmed=suggestion.confirmed,
        failed=suggestion.failed,
        pinned=pinned,
        accepted=suggestion.accepted,
        caution=caution_for(shown, issue.url),
        by_maintainer=post.by_maintainer,
        lapsed=suggestion.lapsed,
        downvoted=post.downvotes > 0,
        may_vouch=tuple(each.author for each in backers if names and not pinned and may_have_hidden_role(each)),
    )
    if pinned or any(map(may_vouch, backers)):
        return workaround
    if any(links_to_download(each, issue.url) for each in (shown, as_shown("\n".join(content.only(Kind.PROSE))))):
        return None
    if len(names) > MOST_NAMES_LOOKED_UP or not all(is_in_use(name, post) for name in sorted(names)):
        return replace(workaround, text=UNCHECKED_NOTICE, caution=None, unchecked=True)
    return workaround
