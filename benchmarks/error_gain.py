"""What the ranker gains from errors: recall@3 on the first halves, in five folds, with and without their features.

python -m benchmarks.error_gain
"""

from dataclasses import replace
from statistics import fmean

from benchmarks.data import TRACKERS
from benchmarks.fit_matching import STIFFNESS, first_half, ranker_examples
from models.matching import ranker

FOLDS = 5


def without_errors(example: ranker.Example) -> ranker.Example:
    return replace(example, features=example.features * ["error" not in name for name in example.names])


def recalls(examples: dict[str, list[ranker.Example]]) -> list[float]:
    hits: dict[str, list[bool]] = {name: [] for name in examples}
    for fold in range(FOLDS):
        others = [each for its in examples.values() for place, each in enumerate(its) if place % FOLDS != fold]
        weights = ranker.fit(others, {}, STIFFNESS)
        for name, its in examples.items():
            hits[name] += [ranker.is_in_first_three(each, weights) for each in its[fold::FOLDS]]
    return [round(fmean(each), 3) for each in hits.values()]


if __name__ == "__main__":
    whole = {name: ranker_examples(first_half(name)) for name in TRACKERS}
    print(TRACKERS)
    print("With errors:   ", recalls(whole))
    print("Without errors:", recalls({name: list(map(without_errors, its)) for name, its in whole.items()}))
