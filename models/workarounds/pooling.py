"""Chooses and ranks the workarounds of a thread, or of a group of duplicates."""

import math
from collections.abc import Iterable, Iterator, Sequence

from models.policy import NO_CORRECTIONS, Corrections, Pin
from models.secrets import mask_secrets
from models.verdict import Workaround
from models.workarounds.classifier import Weights, rate, shipped_weights
from models.workarounds.cues import CUES
from models.workarounds.features import Entry, entries_of
from models.workarounds.reading import Kind, read
from models.workarounds.replies import Candidate, count_replies, runs_of_words
from models.workarounds.safety import caution_for, is_a_patch, is_downvoted, is_hidden, links_to_download
from models.workarounds.shapes import CURES, shapes_of
from models.workarounds.trimming import trim, whole_or_trimmed
from training_data.records import Comment, Issue, Post

# In log-odds: what a post needs to be quoted, and to have its replies counted, and what each person's word adds.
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
    candidates = [candidate for issue in threads for candidate in _candidates(entries_of(issue), weights)]
    pins = [pin for issue in threads for pin in corrections.pins.get(issue.number, ())]
    found: list[Workaround] = []
    for workaround in (*_pinned(pins, threads, candidates, weights), *_ranked(candidates)):
        if workaround.url not in corrections.banned and not any(_repeats(workaround, other) for other in found):
            found.append(workaround)
    return found


def _candidates(entries: Sequence[Entry], weights: Weights) -> list[Candidate]:
    ratings = {index: rate(entries, index, weights) for index in range(len(entries))}
    candidates = {
        # Votes on a report say "me too", not "this helped".
        index: Candidate(entries[index], rating, entries[index].post.upvotes * isinstance(entries[index].post, Comment))
        for index, rating in ratings.items()
        if rating.log_odds >= WORTH_FOLLOWING and (index or _may_hold_one(entries[index]))
    }
    count_replies(entries, candidates)
    return list(candidates.values())


def _may_hold_one(entry: Entry) -> bool:
    """In a report, advice to "you" comes from the template or a pasted log. A reporter tells what helped."""
    return entry.post is not entry.issue or any(
        CURES.intersection(shapes_of(sentence.words))
        or "workaround" in map(CUES.get, (*sentence.heading, *sentence.words))
        for sentence in entry.reading.sentences
    )


def _merit(candidate: Candidate) -> float:
    replies = PER_PERSON * (candidate.confirmed - candidate.failed / 2)
    return candidate.rating.log_odds + replies + PER_DOUBLING_OF_UPVOTES * math.log2(1 + candidate.upvotes)


def _ranked(candidates: list[Candidate]) -> Iterator[Workaround]:
    quotable = [candidate for candidate in candidates if _merit(candidate) >= QUOTABLE]
    for candidate in sorted(quotable, key=lambda each: (each.confirmed - each.failed, _merit(each)), reverse=True):
        issue, post, reading = candidate.entry.issue, candidate.entry.post, candidate.entry.reading
        if is_hidden(post) or is_downvoted(post) or is_a_patch(post):
            continue
        text = trim(reading, candidate.rating.sentence_scores)
        offers_download = links_to_download("\n".join([text, *reading.only(Kind.PROSE)]), issue.url)
        if text and (post.by_maintainer or not offers_download):
            yield _workaround(issue, post, text, candidate)


def _pinned(
    pins: list[Pin], threads: list[Issue], candidates: list[Candidate], weights: Weights
) -> Iterator[Workaround]:
    posts = {post.url: (issue, post) for issue in threads for post in (issue, *issue.comments) if not is_hidden(post)}
    for pin in pins:
        if pin.url in posts:
            entry = Entry(*posts[pin.url], read(posts[pin.url][1].body))
            text = pin.text or whole_or_trimmed(entry.reading, rate([entry], 0, weights).sentence_scores)
            counted = next((candidate for candidate in candidates if candidate.entry.post.url == pin.url), None)
            if text:
                yield _workaround(entry.issue, entry.post, text, counted, pinned=True)


def _repeats(workaround: Workaround, earlier: Workaround) -> bool:
    ours, theirs = runs_of_words([workaround.text]), runs_of_words([earlier.text])
    is_same_post = (workaround.number, workaround.comment_id) == (earlier.number, earlier.comment_id)
    return is_same_post or len(ours & theirs) > SAME_ADVICE * len(ours)


def _workaround(issue: Issue, post: Post, text: str, counted: Candidate | None, pinned: bool = False) -> Workaround:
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
