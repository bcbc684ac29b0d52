"""Refits the shipped ranker and gate on the first halves of the trackers: `python -m benchmarks.fit_matching`.

It also fits them once without each tracker, reports how the gate does there, and keeps those weights for
`benchmarks.helpfulness`.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.data import ALL_TRACKERS, HELPFUL, LABELS, LEFT_OUT_WEIGHTS, marked_pairs, read_rows, read_tracker
from models.matching import gate, ranker
from models.matching.judging import judge
from models.matching.model import Model
from models.matching.weights import Weights, save_as_shipped, shipped_weights
from models.policy import Corrections
from models.training import build_index, examples, marked_duplicates
from training_data.history import as_filed, as_of
from training_data.records import Issue

STIFFNESS = 15.0
# Rust has several times the marks and labels of any other, and would otherwise decide everything.
TRACKER_WEIGHTS = defaultdict(lambda: 2.0, rust=1.0)
# Marks miss most true duplicates, so a pair that nobody marked or labelled is only weak evidence against.
LABELLED_WEIGHT, MARKED_WEIGHT, UNKNOWN_WEIGHT = 0.5, 0.15, 0.15
UNKNOWN_ONE_IN = 8  # of the issues with no label or mark
GATED_CANDIDATES = 3


@dataclass
class Half:
    name: str
    threads: dict[int, Issue]
    model: Model
    marks: Corrections  # the tracker's own list, beside the marks that seenit finds
    labels: dict[tuple[int, int], str]


class Row(NamedTuple):
    tracker: str
    features: dict[str, float]
    helped: bool
    weight: float
    is_labelled: bool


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


def gate_rows(half: Half) -> Iterator[Row]:
    """The labelled candidates and the best of some others, without those that the reporter knew."""
    groups, duplicates = half.model.groups(half.marks), set(marked_duplicates(half.model, half.marks))
    labelled = {number for number, _ in half.labels}
    for place, issue in enumerate(half.threads.values()):
        is_sampled = place % UNKNOWN_ONE_IN == 0
        if not (is_sampled or issue.number in labelled or issue.number in duplicates):
            continue
        judgement = judge(as_filed(issue), half.model, earlier_only=True, until=issue.created_at.timestamp())
        for rank, candidate in enumerate(judgement.candidates):
            label = half.labels.get((issue.number, candidate.entry.number))
            is_marked = groups.same(issue.number, candidate.entry.number)
            if not candidate.known_because and (label or (rank < GATED_CANDIDATES and (is_marked or is_sampled))):
                weight = LABELLED_WEIGHT if label else MARKED_WEIGHT if is_marked else UNKNOWN_WEIGHT
                features = {name: float(values[rank]) for name, values in judgement.gate_features.items()}
                helped = label in HELPFUL if label else is_marked
                yield Row(half.name, features, helped, weight * TRACKER_WEIGHTS[half.name], bool(label))


def fit_gate(rows: Sequence[Row]) -> dict[str, float]:
    matrix = np.array([list(row.features.values()) for row in rows])
    helped, weights = np.array([row.helped for row in rows]), np.array([row.weight for row in rows])
    names = list(rows[0].features)
    fitted = gate.fit(names, matrix, helped, weights)
    # A rare difference can come out by chance as a sign of sameness. Then it is better ignored.
    matrix[:, [name.startswith("another_") and fitted[name] > 0 for name in names]] = 0
    return gate.fit(names, matrix, helped, weights)


def area_under_roc(rows: Sequence[Row], weights: dict[str, float]) -> float:
    confidences = [gate.confidences(row.features, weights).item() for row in rows]
    return roc_auc_score([row.helped for row in rows], confidences)


def main() -> None:
    halves = [first_half(name) for name in ALL_TRACKERS]
    lessons = {half.name: ranker_examples(half) for half in halves}

    def fit_ranker(without: str = "") -> dict[str, float]:
        return ranker.fit([each for name in lessons if name != without for each in lessons[name]], {}, STIFFNESS)

    ranker_weights, thresholds = fit_ranker(), shipped_weights().thresholds
    for half in halves:
        # The old gate may lack a new feature, and only the gate's inputs are needed here.
        half.model.weights = replace(half.model.weights, ranker=ranker_weights, gate=defaultdict(float))
    rows = [row for half in halves for row in gate_rows(half)]
    save_as_shipped(Weights(ranker_weights, fit_gate(rows), thresholds))
    LEFT_OUT_WEIGHTS.mkdir(parents=True, exist_ok=True)
    for name in ALL_TRACKERS:
        weights = Weights(fit_ranker(name), fit_gate([row for row in rows if row.tracker != name]), thresholds)
        (LEFT_OUT_WEIGHTS / f"{name}.json").write_text(json.dumps(asdict(weights)), encoding="utf-8")
        area = area_under_roc([row for row in rows if row.tracker == name and row.is_labelled], weights.gate)
        print(f"{name}, left out: the area under the ROC curve is {area:.3f}")


if __name__ == "__main__":
    main()
