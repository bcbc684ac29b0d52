"""Chooses and ranks the workarounds of a thread, or of a group of duplicates."""

import math
from collections.abc import Iterable, Iterator, Sequence

from models.policy import NO_CORRECTIONS, Corrections, Pin
from models.secrets import mask_secrets
from models.verdict import Workaround
from models.workarounds.classifier import Weights, rate, shipped_weights
from models.workarounds.cues import CUES
from models.workarounds.features import ThreadPost, thread_of
from models.workarounds.post_text import Kind, split_post
from models.workarounds.replies import Suggestion, count_replies, runs_of_words
from models.workarounds.safety import caution_for, is_a_patch, is_downvoted, is_hidden, links_to_download
from models.workarounds.shapes import CURES, shapes_of
from models.workarounds.trimming import trim, whole
from training_data.records import Comment, Issue, Post

# In log-odds: what a post needs to be quoted, and to have its replies counted, and what each confirmation adds.
QUOTABLE = -0.2
WORTH_FOLLOWING = -1.5
PER_PERSON = 0.8
PER_DOUBLING_OF_UPVOTES = 0.15
# Two quotes that share this much of their wording are one piece of advice.
SAME_ADVICE = 0.5


def find_workarounds(issue: Issue, corrections: Corrections = NO_CORRECTIONS) -> list[Workaround]:
    """What could be quoted from the issue's own thread, best first."""
    return pool_workarounds([issue], corrections)


def pool_workarounds(
    threads: Iterable[Issue], corrections: Corrections = NO_CORRECTIONS, weights: Weights | None = None
) -> list[Workaround]:
    """What could be quoted from a group's threads: pins, then the rest, best first."""
    weights, threads = weights or shipped_weights(), list(threads)
    suggestions = [suggestion for issue in threads for suggestion in _suggestions(thread_of(issue), weights)]
    pins = [pin for issue in threads for pin in corrections.pins.get(issue.number, ())]
    found: list[Workaround] = []
    for workaround in (*_pinned(pins, threads, suggestions, weights), *_ranked(suggestions)):
        if workaround.url not in corrections.banned and not any(_repeats(workaround, other) for other in found):
            found.append(workaround)
    return found


def _suggestions(thread: Sequence[ThreadPost], weights: Weights) -> list[Suggestion]:
    suggestions = {}
    for index, posted in enumerate(thread):
        rating = rate(thread, index, weights)
        if rating.log_odds >= WORTH_FOLLOWING and _may_hold_one(posted):
            # Votes on a report say "me too", not "this helped".
            suggestions[index] = Suggestion(posted, rating, 0 if posted.post is posted.issue else posted.post.upvotes)
    count_replies(thread, suggestions)
    return list(suggestions.values())


def _may_hold_one(posted: ThreadPost) -> bool:
    """In a report, advice to "you" comes from the template or a pasted log. Only a tested cure counts there."""
    return posted.post is not posted.issue or any(
        CURES.intersection(shapes_of(sentence.words))
        or "workaround" in map(CUES.get, (*sentence.heading, *sentence.words))
        for sentence in posted.content.sentences
    )


def _merit(suggestion: Suggestion) -> float:
    replies = PER_PERSON * (suggestion.confirmed - suggestion.failed / 2)
    return suggestion.rating.log_odds + replies + PER_DOUBLING_OF_UPVOTES * math.log2(1 + suggestion.upvotes)


def _ranked(suggestions: list[Suggestion]) -> Iterator[Workaround]:
    quotable = [suggestion for suggestion in suggestions if _merit(suggestion) >= QUOTABLE]
    for suggestion in sorted(quotable, key=lambda each: (each.confirmed - each.failed, _merit(each)), reverse=True):
        issue, post, content = suggestion.posted.issue, suggestion.posted.post, suggestion.posted.content
        if is_hidden(post) or is_downvoted(post) or is_a_patch(post):
            continue
        text = trim(content, suggestion.rating.sentence_scores)
        offers_download = links_to_download("\n".join([text, *content.only(Kind.PROSE)]), issue.url)
        if text and (post.by_maintainer or not offers_download):
            yield _workaround(issue, post, text, suggestion)


def _pinned(pins: list[Pin], issues: list[Issue], counted: list[Suggestion], weights: Weights) -> Iterator[Workaround]:
    posts = {post.url: (issue, post) for issue in issues for post in (issue, *issue.comments) if not is_hidden(post)}
    for pin in pins:
        if pin.url in posts:
            posted = ThreadPost(*posts[pin.url], split_post(posts[pin.url][1].body))
            text = pin.text or whole(posted.content) or trim(posted.content, rate([posted], 0, weights).sentence_scores)
            suggestion = next((each for each in counted if each.posted.post.url == pin.url), None)
            if text:
                yield _workaround(posted.issue, posted.post, text, suggestion, pinned=True)


def _repeats(workaround: Workaround, earlier: Workaround) -> bool:
    ours, theirs = runs_of_words([workaround.text]), runs_of_words([earlier.text])
    is_same_post = (workaround.number, workaround.comment_id) == (earlier.number, earlier.comment_id)
    return is_same_post or len(ours & theirs) > SAME_ADVICE * len(ours)


def _workaround(issue: Issue, post: Post, text: str, counted: Suggestion | None, pinned: bool = False) -> Workaround:
    return Workaround(
        url=post.url,
        number=issue.number,
        comment_id=post.id if isinstance(post, Comment) else None,
        text=mask_secrets(text),
        created_at=post.created_at,
        confirmed=counted.confirmed if counted else 0,
        failed=counted.failed if counted else 0,
        pinned=pinned,
        caution=caution_for(text, issue.url),
    )
