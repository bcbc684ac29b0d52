"""The learned weights of the ranker and the gate, by feature name."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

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


def vector(weights: Mapping[str, float], names: Iterable[str]) -> NDArray[np.float64]:
    try:
        return np.array([weights[name] for name in names])
    except KeyError as error:
        raise LookupError(f"The feature {error} has no weight: run `python -m benchmarks.fit_matching`") from None


def weighted_sum(features: Mapping[str, NDArray[Any]], weights: Mapping[str, float]) -> NDArray[np.float64]:
    return np.asarray(np.column_stack(list(features.values())) @ vector(weights, features))
