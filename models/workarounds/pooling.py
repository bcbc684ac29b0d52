"""Chooses and ranks the workarounds of a thread, or of a group of duplicates."""

import math
from collections.abc import Iterable, Iterator, Sequence

from models.policy import Corrections, Pin
from models.secrets import mask_secrets
from models.verdict import Workaround
from models.workarounds.classifier import Weights, rate, shipped_weights
from models.workarounds.features import Entry, entries_of
from models.workarounds.reading import Kind, read
from models.workarounds.replies import Candidate, count_replies
from models.workarounds.safety import caution_for, is_downvoted, is_hidden, links_to_download
from models.workarounds.trimming import trim, whole_or_trimmed
from training_data.records import Comment, Issue, Post

MIN_LOG_ODDS = 0.0
NO_CORRECTIONS = Corrections()


def find_workarounds(issue: Issue, corrections: Corrections = NO_CORRECTIONS) -> list[Workaround]:
    """What could be quoted from the issue's own thread, best first."""
    return pool_workarounds([issue], corrections)


def pool_workarounds(
    threads: Iterable[Issue], corrections: Corrections = NO_CORRECTIONS, weights: Weights | None = None
) -> list[Workaround]:
    """What could be quoted from a group's threads: pins, then the rest, best first."""
    weights = weights or shipped_weights()
    threads = list(threads)
    found = []
    for issue in threads:
        for pin in corrections.pins.get(issue.number, ()):
            found += _pinned(pin, issue, threads, corrections, weights)
    candidates = [candidate for issue in threads for candidate in _candidates(entries_of(issue), weights)]
    for candidate in sorted(candidates, key=_merit, reverse=True):
        entry = candidate.entry
        post = entry.post
        if (
            post.url in corrections.banned
            or is_hidden(post)
            or is_downvoted(post)
            or any(w.url == post.url for w in found)
        ):
            continue
        text = trim(entry.reading, candidate.rating.sentence_scores)
        if text and (
            post.by_maintainer
            or not links_to_download("\n".join([text, *entry.reading.only(Kind.PROSE)]), entry.issue.url)
        ):
            found.append(_workaround(entry.issue, post, text, candidate.confirmed, candidate.failed, False))
    return found


def _candidates(entries: Sequence[Entry], weights: Weights) -> list[Candidate]:
    ratings = {index: rate(entries, index, weights) for index in range(len(entries))}
    candidates = {
        at: Candidate(entries[at], rating) for at, rating in ratings.items() if rating.log_odds >= MIN_LOG_ODDS
    }
    count_replies(entries, candidates)
    return list(candidates.values())


def _merit(candidate: Candidate) -> float:
    return (
        candidate.rating.log_odds
        + 2 * (candidate.confirmed - candidate.failed)
        + math.log1p(candidate.entry.post.upvotes)
    )


def _pinned(
    pin: Pin, home: Issue, threads: list[Issue], corrections: Corrections, weights: Weights
) -> Iterator[Workaround]:
    for issue in threads:
        for post in (issue, *issue.comments):
            if post.url == pin.url and not is_hidden(post) and post.url not in corrections.banned:
                entries = [Entry(issue, post, read(post.body))]
                text = pin.text or whole_or_trimmed(entries[0].reading, rate(entries, 0, weights).sentence_scores)
                yield _workaround(issue, post, text, 0, 0, True)


def _workaround(issue: Issue, post: Post, text: str, confirmed: int, failed: int, pinned: bool) -> Workaround:
    return Workaround(
        url=post.url,
        number=issue.number,
        comment_id=post.id if isinstance(post, Comment) else None,
        text=mask_secrets(text),
        created_at=post.created_at,
        confirmed=confirmed,
        failed=failed,
        pinned=pinned,
        caution=caution_for(text, issue.url),
    )
