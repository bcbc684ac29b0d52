"""Chooses and ranks the workarounds of a thread, or of a group of duplicates."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import chain

from models.policy import NO_CORRECTIONS, Corrections, Pin
from models.verdict import Workaround
from models.workarounds.classifier import Weights
from models.workarounds.outside_code import search_words
from models.workarounds.precedent import is_in_use
from models.workarounds.references import stands_alone
from models.workarounds.replies import Suggestion, run_length_for, runs_of_words
from models.workarounds.safety import is_hidden
from models.workarounds.suggestions import read_thread
from models.workarounds.trimming import trim, whole
from models.workarounds.vetting import vetted
from training_data.records import Issue, Post

QUOTABLE = 0.8  # log-odds, with its replies and votes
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
    """What could be quoted from a group's threads, of which the lead's is the first: pins, then the rest, best first.

    The threads in `pins_only` give nothing else. `mentioning` finds other threads that may name a package or address.
    """
    threads = list(threads)
    pins = {pin.url: pin for issue in threads for pin in corrections.pins.get(issue.number, ())}
    suggestions, warned_at = dict[str, Suggestion](), dict[str, datetime]()
    merits = dict[Suggestion, float]()
    for issue in threads:
        read = read_thread(issue, pins.keys(), weights)
        suggestions |= {each.posted.post.url: each for each in read.suggestions}
        warned_at.update(read.warned_at)
        if issue.number not in pins_only:
            merits.update(read.merits)

    def in_use(name: str, advice: Post) -> bool:
        return is_in_use(name, advice, chain(threads, mentioning(search_words(name))))

    pinned = [(suggestions[url], pin) for url, pin in pins.items() if url in suggestions]
    unpinned = [(each, None) for each in _ranked(suggestions.values(), merits, threads[0])] if threads else []
    # Advice that a maintainer has warned of or banned stays out, whoever repeats it.
    taken = [_passage(suggestions[url]) for url in suggestions if url in warned_at or url in corrections.banned]
    found: dict[str, Workaround] = {}
    for suggestion, pin in (*pinned, *unpinned):
        post = suggestion.posted.post
        text = _pinned_passage(pin, suggestion) if pin else _passage(suggestion)
        is_warned_of = post.url in warned_at and not (pin and pin.at > warned_at[post.url])
        if not text or is_hidden(post) or is_warned_of or post.url in corrections.banned or post.url in found:
            continue
        if not (pin or stands_alone(text)):
            continue
        is_repeat = any(_repeats(text, other) for other in ([each.text for each in found.values()] if pin else taken))
        if not is_repeat and (workaround := vetted(suggestion, text, in_use, pinned=pin is not None)):
            found[post.url] = replace(workaround, lapsed=workaround.lapsed or post.url in corrections.ended_pins)
            if not workaround.unchecked:
                taken.append(text)
    return list(found.values())


def _ranked(suggestions: Iterable[Suggestion], merits: Mapping[Suggestion, float], lead: Issue) -> list[Suggestion]:
    """An accepted answer needs no merit. It comes before the rest of its thread, and the lead's before all."""
    quotable = [each for each in suggestions if each in merits and (each.is_the_answer or merits[each] >= QUOTABLE)]

    def backing(each: Suggestion) -> tuple[int, float]:
        return each.confirmed - each.failed, merits[each]

    def rank(each: Suggestion) -> tuple[bool, tuple[int, float], bool]:
        if not each.is_the_answer:
            return False, backing(each), False
        thread = each.posted.issue
        best_there = max(backing(other) for other in quotable if other.posted.issue.number == thread.number)
        return thread.number == lead.number, best_there, True

    return sorted(quotable, key=rank, reverse=True)[:MOST_VETTED]


def _passage(suggestion: Suggestion) -> str:
    """An answer was accepted whole, so it is trimmed only if it is long or has been edited since."""
    posted, accepted_at = suggestion.posted, suggestion.posted.issue.accepted_at
    is_as_accepted = suggestion.is_the_answer and accepted_at and posted.post.updated_at <= accepted_at
    return (is_as_accepted and whole(posted.content)) or trim(posted.content, suggestion.rating.sentence_scores)


def _pinned_passage(pin: Pin, suggestion: Suggestion) -> str:
    """A remark that was added after the pin is not what the maintainer chose."""
    post = suggestion.posted.post
    is_as_pinned = post.updated_at < pin.at or post.updated_at == post.created_at
    return pin.text or (is_as_pinned and whole(suggestion.posted.content)) or _passage(suggestion)


def _repeats(text: str, earlier: str) -> bool:
    length = run_length_for(text)
    ours, theirs = runs_of_words([text], length), runs_of_words([earlier], length)
    return len(ours & theirs) > SAME_ADVICE * len(ours)
