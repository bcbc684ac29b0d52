"""Refits the shipped ranker, gate and thresholds on the first halves of the trackers.

python -m benchmarks.fit_matching
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.data import LABELS, TRACKERS, marked_pairs, read_rows, read_tracker
from models.matching import gate, ranker
from models.matching.judging import judge
from models.matching.model import Model
from models.matching.weights import Weights, save_as_shipped
from models.policy import Corrections
from models.training import AIMED_RATES, build_index, examples, marked_duplicates
from training_data.groups import Groups
from training_data.history import as_filed, as_of
from training_data.records import Issue

STIFFNESS = 15.0
# Rust has seven times the marks of the others, and would otherwise decide everything.
TRACKER_WEIGHTS = {"rust": 1.0, "cython": 2.0, "neovim": 2.0}
# Marks miss most true duplicates, so a pair that nobody marked or labelled is only weak evidence against.
LABELLED_WEIGHT, MARKED_WEIGHT, UNKNOWN_WEIGHT = 3.0, 1.0, 0.1
GATED_CANDIDATES = 3


@dataclass
class Half:
    name: str
    threads: dict[int, Issue]
    model: Model
    marks: Corrections  # the tracker's own list, beside the marks that seenit finds
    labels: dict[tuple[int, int], str]


def first_half(name: str) -> Half:
    issues = read_tracker(name)
    middle = len(issues) // 2
    threads = {issue.number: as_of(issue, issues[middle].created_at) for issue in issues[:middle]}
    labels = {(row["number"], row["match"]): row["label"] for row in read_rows(LABELS / f"{name}.pairs.jsonl")}
    marks = Corrections(duplicates={max(pair): min(pair) for pair in marked_pairs(name)})
    return Half(name, threads, build_index(threads.values), marks, labels)


def ranker_examples(half: Half) -> list[ranker.Example]:
    duplicates, groups = marked_duplicates(half.model, half.marks), half.model.groups(half.marks)
    found = examples(half.model, duplicates, half.threads.get, groups)
    return [replace(example, weight=TRACKER_WEIGHTS[half.name]) for example in found]


def gate_rows(half: Half) -> list[dict]:
    """The best candidates of every issue, without those that the reporter knew."""
    groups = Groups(half.model.marks(half.marks))
    rows = []
    for issue in half.threads.values():
        judgement = judge(as_filed(issue), half.model, earlier_only=True, until=issue.created_at.timestamp())
        for place, candidate in enumerate(judgement.candidates[:GATED_CANDIDATES]):
            if not candidate.known_because:
                label = half.labels.get((issue.number, candidate.entry.number))
                is_marked = groups.same(issue.number, candidate.entry.number)
                weight = LABELLED_WEIGHT if label else MARKED_WEIGHT if is_marked else UNKNOWN_WEIGHT
                features = {name: values[place] for name, values in judgement.gate_features.items()}
                helped = is_marked or label in ("same", "useful")
                rows.append({"issue": issue.number, "features": features, "helped": helped, "weight": weight})
    return rows


def fit_gate(rows: list[dict]) -> dict[str, float]:
    matrix = np.array([list(row["features"].values()) for row in rows])
    helped, weights = (np.array([row[key] for row in rows]) for key in ("helped", "weight"))
    return gate.fit(list(rows[0]["features"]), matrix, helped, weights)


def thresholds_for(half: Half, rows: list[dict], weights: dict[str, float]) -> list[float]:
    best = dict.fromkeys(half.threads, 0.0)
    for row in rows:
        best[row["issue"]] = max(best[row["issue"]], gate.confidences(row["features"], weights).item())
    recent = list(best.values())[len(best) // 2 :]
    return [float(np.quantile(recent, 1 - rate)) for rate in AIMED_RATES.values()]


def main() -> None:
    halves = [first_half(name) for name in TRACKERS]
    ranker_weights = ranker.fit([example for half in halves for example in ranker_examples(half)], {}, STIFFNESS)
    for half in halves:
        # The old gate may lack a new feature, and only the gate's inputs are needed here.
        half.model.weights = replace(half.model.weights, ranker=ranker_weights, gate=defaultdict(float))
    rows = [gate_rows(half) for half in halves]
    gate_weights = fit_gate([row for each in rows for row in each])
    by_tracker = [thresholds_for(half, each, gate_weights) for half, each in zip(halves, rows, strict=True)]
    thresholds = dict(zip(AIMED_RATES, np.mean(by_tracker, axis=0).round(3).tolist(), strict=True))
    save_as_shipped(Weights(ranker_weights, gate_weights, thresholds))
    print("thresholds by tracker:", np.round(by_tracker, 2).tolist())


if __name__ == "__main__":
    main()
