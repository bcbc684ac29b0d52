"""Reads one thread: which posts suggest something, how well, and which a maintainer has warned against."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from models.workarounds.classifier import Weights, rate, rate_quote, shipped_weights
from models.workarounds.cues import CUES
from models.workarounds.features import ThreadPost, thread_of
from models.workarounds.objections import objections
from models.workarounds.references import is_taken_back
from models.workarounds.replies import Suggestion, count_replies
from models.workarounds.safety import is_a_patch, is_downvoted
from models.workarounds.shapes import CURES, shapes_of
from models.workarounds.trimming import passage_span
from training_data.records import Issue
from training_data.standing import acceptance_of

# These four are in log-odds.
ACTIONABLE = 0.0  # what a quote needs by its words alone
WORTH_FOLLOWING = -1.5  # what a post needs to have its replies counted
PER_PERSON = 0.8  # what each confirmation adds
PER_DOUBLING_OF_UPVOTES = 0.15

LONG_THREAD = 50  # comments
LONG_THREADS_KEPT = 8


@dataclass(frozen=True, slots=True)
class ReadThread:
    suggestions: Sequence[Suggestion]
    merits: Mapping[Suggestion, float]  # in log-odds, of those that may be quoted with no pin
    warned_at: Mapping[str, datetime]  # by the post's address


def read_thread(issue: Issue, pinned: Container[str], weights: Weights | None = None) -> ReadThread:
    """Long threads are the ones that reports keep repeating, so the last few are remembered until they change."""
    pinned_here = frozenset(post.url for post in (issue, *issue.comments) if post.url in pinned)
    if weights is None and len(issue.comments) >= LONG_THREAD:
        return _remembered(issue, pinned_here)
    return _read(issue, pinned_here, weights or shipped_weights())


@lru_cache(LONG_THREADS_KEPT)
def _remembered(issue: Issue, pinned: frozenset[str]) -> ReadThread:
    return _read(issue, pinned, shipped_weights())


def _read(issue: Issue, pinned: Container[str], weights: Weights) -> ReadThread:
    thread = thread_of(issue, even_if_bots=pinned)
    found = _suggestions(thread, weights, pinned)
    allowed = (each for each in found.values() if not _is_ruled_out(each))
    merits = {each: _merit(each, weights) for each in allowed if _may_hold_one(each.posted)}
    return ReadThread(list(found.values()), merits, dict(objections(thread, found)))


def _suggestions(thread: Sequence[ThreadPost], weights: Weights, pinned: Container[str]) -> dict[int, Suggestion]:
    every = [Suggestion(each, rate(thread, at, weights), _upvotes_of(each)) for at, each in enumerate(thread)]
    suggestions = {
        index: each
        for index, each in enumerate(every)
        if each.is_the_answer or (each.rating.log_odds >= WORTH_FOLLOWING and _may_hold_one(each.posted))
    }
    count_replies(thread, suggestions)
    for each in every:
        if each.is_the_answer and (acceptance := acceptance_of(each.posted.issue)):
            each.record_acceptance(acceptance)
    chosen = {at: each for at, each in enumerate(every) if each.is_the_answer or each.posted.post.url in pinned}
    return suggestions | chosen


def _is_ruled_out(suggestion: Suggestion) -> bool:
    """Advice that is taken back loses its merit, but an accepted answer needs none."""
    post, content, scores = suggestion.posted.post, suggestion.posted.content, suggestion.rating.sentence_scores
    if suggestion.is_the_answer and scores and is_taken_back(content.text, passage_span(content, scores)):
        return True
    return is_downvoted(post) or is_a_patch(post)


def _upvotes_of(posted: ThreadPost) -> int:
    """Votes on a report say "me too", not "this helped"."""
    return 0 if posted.post is posted.issue else posted.post.upvotes


def _may_hold_one(posted: ThreadPost) -> bool:
    """In a report, advice to "you" comes from the template or a pasted log. Only a tested cure counts there."""
    return posted.post is not posted.issue or any(
        CURES.intersection(shapes_of(sentence.words))
        or "workaround" in map(CUES.get, (*sentence.heading, *sentence.words))
        for sentence in posted.content.sentences
    )


def _merit(suggestion: Suggestion, weights: Weights) -> float:
    """No number of confirmations makes up for a passage that does not say what to try."""
    posted, rating = suggestion.posted, suggestion.rating
    if not rating.sentence_scores:
        return -math.inf
    span = passage_span(posted.content, rating.sentence_scores)
    log_odds = rate_quote(posted, rating, span, weights)
    if log_odds < ACTIONABLE or is_taken_back(posted.content.text, span):
        return -math.inf
    replies = PER_PERSON * (suggestion.confirmed - suggestion.failed / 2)
    return log_odds + replies + PER_DOUBLING_OF_UPVOTES * math.log2(1 + suggestion.upvotes)
