"""Orders a report's neighbours: a logistic regression in which they compete to be its duplicate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from models.matching.index import Floats
from models.matching.weights import vector


@dataclass(frozen=True, slots=True)
class Example:
    """The neighbours of a marked duplicate, as they stood when it was filed."""

    names: tuple[str, ...]
    features: Floats
    is_right: NDArray[np.bool_]
    weight: float = 1.0


def is_in_first_three(example: Example, weights: Mapping[str, float]) -> bool:
    order = np.argsort(-(example.features @ vector(weights, example.names)), kind="stable")
    return bool(example.is_right[order[:3]].any())


def fit(examples: Sequence[Example], prior: Mapping[str, float], stiffness: float) -> dict[str, float]:
    """`stiffness` holds the weights near `prior`, or near zero if that is empty."""
    examples = [example for example in examples if example.is_right.any()]
    if not examples:
        return dict(prior)
    names = examples[0].names
    rows = np.vstack([example.features for example in examples]).astype(np.float64)
    is_right = np.concatenate([example.is_right for example in examples])
    sizes = np.array([len(example.is_right) for example in examples])
    starts, importance = np.cumsum(sizes) - sizes, np.array([example.weight for example in examples])
    spread, start = rows.std(axis=0) + 0.05, vector(prior, names) if prior else np.zeros(len(names))

    def loss_and_gradient(step: Floats) -> tuple[float, Floats]:
        score = rows @ (start + step / spread)
        odds = np.exp(score - np.repeat(np.maximum.reduceat(score, starts), sizes)) + 1e-30
        everyone, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_right, starts)
        blame = odds * (np.repeat(importance / everyone, sizes) - is_right * np.repeat(importance / right, sizes))
        loss = importance @ np.log(everyone / right) + stiffness * (step @ step) / 2
        return float(loss), (blame @ rows) / spread + stiffness * step

    step = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 4) for name, weight in zip(names, start + step / spread, strict=True)}
