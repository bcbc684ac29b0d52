"""Fits the classifier's weights to labelled posts, sentences and quotes, all at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

from models.workarounds.classifier import SHARPNESS, Weights
from models.workarounds.features import ThreadPost, post_features, quote_features, sentence_features

# How far a weight is expected to stray from zero, by the first character of its feature's name.
SPREADS = {"!": 0.6, "~": 0.5, ":": 0.14, "@": 0.25, "#": 0.33, "=": 0.3, "+": 0.12}
WORD_SPREAD = 0.35
INTERCEPTS, INTERCEPT_SPREAD = ("@post", "=quote"), 5.0
MIN_POSTS = 4
MIN_WEIGHT = 0.04

Vector = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Example:
    rows: list[set[str]]  # for each sentence, its features and the post's
    target: float  # 1 for a workaround, 0 for none, between them for an arguable one
    weight: float = 1.0


def example_of(thread: Sequence[ThreadPost], index: int, target: float, sentence_at: int | None = None) -> Example:
    """Whether a post holds a workaround, or the sentence of it that starts at that offset."""
    content, shared = thread[index].content, post_features(thread, index)
    places = list(range(len(content.sentences)))
    if sentence_at is not None:
        places = [at for at in places if content.sentences[at].start <= sentence_at][-1:]
    return Example([sentence_features(content, at) | shared for at in places], target)


def quote_example_of(thread: Sequence[ThreadPost], index: int, target: float, span: tuple[int, int]) -> Example:
    """Whether that part of a post, read alone, says what to try."""
    content = thread[index].content
    rows = [sentence_features(content, at) for at in content.sentences_in(span)]
    shared = post_features(thread, index) | quote_features(thread[index], span, rows)
    return Example([row | shared for row in rows], target)


def fit(examples: Sequence[Example]) -> Weights:
    examples = [example for example in examples if example.rows]
    posts_with = Counter(name for example in examples for name in set().union(*example.rows))
    vectorizer = DictVectorizer().fit([{name: 1 for name, posts in posts_with.items() if posts >= MIN_POSTS}])
    names = vectorizer.feature_names_
    spreads = np.array(
        [INTERCEPT_SPREAD if name in INTERCEPTS else SPREADS.get(name[0], WORD_SPREAD) for name in names]
    )
    rows = vectorizer.transform(dict.fromkeys(row, 1) for example in examples for row in example.rows)
    sizes = np.array([len(example.rows) for example in examples])
    starts = np.cumsum(sizes) - sizes
    targets = np.array([example.target for example in examples])
    counts = np.array([example.weight for example in examples])

    def loss_and_gradient(scaled: Vector) -> tuple[float, Vector]:
        scores = rows @ (scaled * spreads)
        log_odds = np.logaddexp.reduceat(scores * SHARPNESS, starts) / SHARPNESS
        loss = counts @ (np.logaddexp(0, log_odds) - targets * log_odds) + scaled @ scaled / 2
        errors = counts * (expit(log_odds) - targets)
        # A post's error is split among its sentences by their share of the soft maximum.
        blame = np.exp(SHARPNESS * (scores - np.repeat(log_odds, sizes))) * np.repeat(errors, sizes)
        return float(loss), (rows.T @ blame) * spreads + scaled

    weights = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B", tol=1e-5).x * spreads
    return {name: round(float(w), 2) for name, w in zip(names, weights, strict=True) if abs(w) >= MIN_WEIGHT}
