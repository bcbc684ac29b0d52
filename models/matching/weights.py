"""The learned weights of the ranker and the gate, by feature name."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, slots=True)
class Weights:
    ranker: Mapping[str, float]
    gate: Mapping[str, float]
    thresholds: Mapping[str, float]  # the confidence that each eagerness needs


@cache
def shipped_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def save_as_shipped(weights: Weights) -> None:
    WEIGHTS_FILE.write_text(json.dumps(asdict(weights), indent=1) + "\n", encoding="utf-8")


def vector(weights: Mapping[str, float], names: Sequence[str]) -> NDArray[np.float64]:
    """A feature that a stored model has never heard of weighs nothing."""
    return np.array([weights.get(name, 0.0) for name in names])
