"""How likely a post is to hold a workaround, and in which sentence.

Each sentence gets a linear score. A post's log-odds are the soft maximum of those scores plus a
linear score of the post itself, so one good sentence in a long report is enough.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from pathlib import Path

from models.workarounds.features import ThreadPost, post_features, sentence_features
from models.workarounds.post_text import PostText

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
FORMAT_VERSION = 1
# How close the soft maximum is to the plain one. Many middling sentences should not add up to a workaround.
SHARPNESS = 3.0

Weights = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Rating:
    log_odds: float
    sentence_scores: list[float]


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"]
    return weights


def save_weights(weights: Weights) -> None:
    content = {"format": FORMAT_VERSION, "weights": weights}
    WEIGHTS_FILE.write_text(json.dumps(content, indent=0, sort_keys=True) + "\n", encoding="utf-8")


def sentence_scores(content: PostText, weights: Weights) -> list[float]:
    return [_total(sentence_features(sentence), weights) for sentence in content.sentences]


def rate(thread: Sequence[ThreadPost], index: int, weights: Weights) -> Rating:
    scores = sentence_scores(thread[index].content, weights)
    if not scores:
        return Rating(-math.inf, scores)
    best = max(scores)
    soft_maximum = best + math.log(sum(math.exp(SHARPNESS * (score - best)) for score in scores)) / SHARPNESS
    return Rating(soft_maximum + _total(post_features(thread, index), weights), scores)


def _total(features: Iterable[str], weights: Weights) -> float:
    # fsum gives the same total in whatever order a set is walked.
    return math.fsum(map(weights.get, features, repeat(0.0)))
