"""Chooses and ranks the workarounds of a thread, or of a group of duplicates."""

import math
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain

from models.policy import NO_CORRECTIONS, Corrections, Pin
from models.verdict import Workaround
from models.workarounds.classifier import Weights, rate, rate_quote, shipped_weights
from models.workarounds.cues import CUES
from models.workarounds.features import ThreadPost, thread_of
from models.workarounds.objections import objections
from models.workarounds.outside_code import search_words
from models.workarounds.precedent import is_in_use
from models.workarounds.references import is_taken_back, stands_alone
from models.workarounds.replies import Suggestion, count_replies, runs_of_words
from models.workarounds.safety import is_a_patch, is_downvoted, is_hidden
from models.workarounds.shapes import CURES, shapes_of
from models.workarounds.trimming import passage_span, trim, whole
from models.workarounds.vetting import vetted
from training_data.records import Issue, Post

# In log-odds: what a quote needs by its words alone, what it needs with its replies and votes, what a post needs to
# have its replies counted, and what each confirmation adds.
ACTIONABLE = 0.0
QUOTABLE = 0.8
WORTH_FOLLOWING = -1.5
PER_PERSON = 0.8
PER_DOUBLING_OF_UPVOTES = 0.15
# Two quotes that share this much of their wording are one piece of advice.
SAME_ADVICE = 0.5
MOST_VETTED = 30  # the best of a pool, since each is compared with all before it


def find_workarounds(issue: Issue, corrections: Corrections = NO_CORRECTIONS) -> list[Workaround]:
    """What could be quoted from the issue's own thread, best first, knowing nothing of any other."""
    return pool_workarounds([issue], corrections)


def pool_workarounds(
    threads: Iterable[Issue],
    corrections: Corrections = NO_CORRECTIONS,
    weights: Weights | None = None,
    *,
    pins_only: Container[int] = (),
    mentioning: Callable[[str], Iterable[Issue]] = lambda _: (),
) -> list[Workaround]:
    """What could be quoted from a group's threads: pins, then the rest, best first.

    The threads in `pins_only` give nothing else. `mentioning` finds other threads that may name a package or address.
    """
    weights, threads = weights or shipped_weights(), list(threads)
    pins = {pin.url: pin for issue in threads for pin in corrections.pins.get(issue.number, ())}
    suggestions, warned_at = dict[str, Suggestion](), dict[str, datetime]()
    for issue in threads:
        thread = thread_of(issue, even_if_bots=pins)
        in_thread = _suggestions(thread, weights, pins)
        warned_at.update(objections(thread, in_thread))
        suggestions |= {each.posted.post.url: each for each in in_thread.values()}

    def in_use(name: str, advice: Post) -> bool:
        return is_in_use(name, advice, chain(threads, mentioning(search_words(name))))

    passages = [
        *(
            (suggestions[url], _pinned_passage(pin, suggestions[url]), pin)
            for url, pin in pins.items()
            if url in suggestions
        ),
        *((each, _passage(each), None) for each in _ranked(suggestions.values(), pins_only, weights)),
    ]
    # Advice that a maintainer has warned of or banned stays out, whoever repeats it.
    taken = [_passage(suggestions[url]) for url in suggestions if url in warned_at or url in corrections.banned]
    found: dict[str, Workaround] = {}
    for suggestion, text, pin in passages:
        post = suggestion.posted.post
        is_warned_of = post.url in warned_at and not (pin and pin.at > warned_at[post.url])
        if not text or is_hidden(post) or is_warned_of or post.url in corrections.banned or post.url in found:
            continue
        if not (pin or stands_alone(text)):
            continue
        is_repeat = any(_repeats(text, other) for other in ([each.text for each in found.values()] if pin else taken))
        if not is_repeat and (workaround := vetted(suggestion, text, in_use, pinned=pin is not None)):
            found[post.url] = replace(workaround, lapsed=workaround.lapsed or post.url in corrections.ended_pins)
            taken += [text] * (not workaround.unchecked)
    return list(found.values())


def _suggestions(thread: Sequence[ThreadPost], weights: Weights, pinned: Container[str]) -> dict[int, Suggestion]:
    # Votes on a report say "me too", not "this helped".
    every = [
        Suggestion(p, rate(thread, at, weights), p.post.upvotes * (p.post is not p.issue))
        for at, p in enumerate(thread)
    ]
    suggestions = {
        index: each
        for index, each in enumerate(every)
        if each.rating.log_odds >= WORTH_FOLLOWING and _may_hold_one(each.posted)
    }
    count_replies(thread, suggestions)
    return suggestions | {index: each for index, each in enumerate(every) if each.posted.post.url in pinned}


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


def _ranked(suggestions: Iterable[Suggestion], skipped_threads: Container[int], weights: Weights) -> list[Suggestion]:
    allowed = (each for each in suggestions if each.posted.issue.number not in skipped_threads)
    allowed = (each for each in allowed if not (is_downvoted(each.posted.post) or is_a_patch(each.posted.post)))
    merits = {each: _merit(each, weights) for each in allowed if _may_hold_one(each.posted)}
    quotable = (each for each, merit in merits.items() if merit >= QUOTABLE)
    return sorted(quotable, key=lambda each: (each.confirmed - each.failed, merits[each]), reverse=True)[:MOST_VETTED]


def _passage(suggestion: Suggestion) -> str:
    return trim(suggestion.posted.content, suggestion.rating.sentence_scores)


def _pinned_passage(pin: Pin, suggestion: Suggestion) -> str:
    """A remark that was added after the pin is not what the maintainer chose."""
    post = suggestion.posted.post
    is_as_pinned = post.updated_at < pin.at or post.updated_at == post.created_at
    return pin.text or (is_as_pinned and whole(suggestion.posted.content)) or _passage(suggestion)


def _repeats(text: str, earlier: str) -> bool:
    ours, theirs = runs_of_words([text]), runs_of_words([earlier])
    return len(ours & theirs) > SAME_ADVICE * len(ours)
