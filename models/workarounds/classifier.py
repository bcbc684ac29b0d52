"""How likely a post is to hold a workaround, in which sentence, and whether its quote says what to try.

Each sentence gets a linear score. A post's log-odds are the soft maximum of those scores plus a
linear score of the post itself, so one good sentence in a long report is enough. A trimmed quote is rated
in the same way from its own sentences, plus a linear score of the passage as a whole.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from pathlib import Path

from models.workarounds.features import ThreadPost, post_features, quote_features, sentence_features
from models.workarounds.post_text import PostText
from models.workarounds.shapes import is_a_trigger

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FORMAT_VERSION = 1
# How close the soft maximum is to the plain one. Many middling sentences should not add up to a workaround.
SHARPNESS = 3.0
NO_ADVICE = -5.0

Weights = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Rating:
    log_odds: float
    sentence_scores: list[float]
    post_score: float


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"]
    return weights


def save_weights(weights: Weights) -> None:
    content = {"format": FORMAT_VERSION, "weights": weights}
    WEIGHTS_FILE.write_text(
        json.dumps(content, indent=0, separators=(",", ":"), sort_keys=True) + "\n", encoding="utf-8"
    )


def sentence_scores(content: PostText, weights: Weights) -> list[float]:
    return [
        NO_ADVICE if is_a_trigger(sentence.words) else _total(sentence_features(content, index), weights)
        for index, sentence in enumerate(content.sentences)
    ]


def rate(thread: Sequence[ThreadPost], index: int, weights: Weights) -> Rating:
    scores = sentence_scores(thread[index].content, weights)
    post_score = _total(post_features(thread, index), weights)
    return Rating(_soft_maximum(scores) + post_score, scores, post_score)


def rate_quote(posted: ThreadPost, rating: Rating, span: tuple[int, int], weights: Weights) -> float:
    """The log-odds that this part of the post, read alone, tells someone what to try."""
    inside = posted.content.sentences_in(span)
    features = quote_features(posted, span, [sentence_features(posted.content, index) for index in inside])
    best = _soft_maximum([rating.sentence_scores[index] for index in inside])
    return best + rating.post_score + _total(features, weights)


def _soft_maximum(scores: Sequence[float]) -> float:
    if not scores:
        return -math.inf
    best = max(scores)
    return best + math.log(sum(math.exp(SHARPNESS * (score - best)) for score in scores)) / SHARPNESS


def _total(features: Iterable[str], weights: Weights) -> float:
    # fsum gives the same total in whatever order a set is walked.
    return math.fsum(map(weights.get, features, repeat(0.0)))
