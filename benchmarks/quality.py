"""Finding duplicates on the second half of each tracker, beside plain TF-IDF and BM25.

python -m benchmarks.quality [TRACKER...]
"""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks.data import TRACKERS, marked_pairs, read_tracker
from models.evaluation.backtest import replay
from training_data.groups import Groups
from training_data.records import Issue

BM25_K1, BM25_B = 1.2, 0.75


class Answer(NamedTuple):
    number: int
    candidates: list[int]
    confidence: float
    listed: Sequence[int] = ()


def seenit(issues: list[Issue]) -> Iterator[Answer]:
    for row in replay(issues, issues[len(issues) // 2].created_at):
        listed = [match.number for match in row.verdict.listed]
        yield Answer(row.issue.number, list(row.verdict.candidates), row.verdict.confidence, listed)


def tf_idf(issues: list[Issue]) -> Iterator[Answer]:
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(_texts(issues))
    return _nearest_earlier(issues, vectors, vectors)


def bm25(issues: list[Issue]) -> Iterator[Answer]:
    counts = sparse.coo_array(CountVectorizer().fit_transform(_texts(issues)))
    lengths, holders = counts.sum(axis=1), np.bincount(counts.col)
    idf = np.log(1 + (len(issues) - holders + 0.5) / (holders + 0.5))
    damping = BM25_K1 * (1 - BM25_B + BM25_B * lengths / lengths.mean())
    weights = idf[counts.col] * counts.data * (BM25_K1 + 1) / (counts.data + damping[counts.row])
    documents = sparse.csr_array((weights, (counts.row, counts.col)), shape=counts.shape)
    # Dividing by the score against itself makes one query's best score comparable with another's.
    queries = sparse.csr_array((1 / documents.sum(axis=1)[counts.row], (counts.row, counts.col)), shape=counts.shape)
    return _nearest_earlier(issues, queries, documents)


def _texts(issues: list[Issue]) -> list[str]:
    return [f"{issue.title}\n{issue.body}" for issue in issues]


def _nearest_earlier(issues: list[Issue], queries: sparse.csr_array, documents: sparse.csr_array) -> Iterator[Answer]:
    by_term = sparse.csr_array(documents.T)
    for place in range(len(issues) // 2, len(issues)):
        scores = (queries[[place]] @ by_term).toarray()[0, :place]
        best = np.argsort(-scores)[:3]
        yield Answer(issues[place].number, [issues[other].number for other in best], scores[best[0]])


def figures(issues: list[Issue], groups: Groups, answers: list[Answer]) -> dict[str, float]:
    place = {issue.number: index for index, issue in enumerate(issues)}
    answers = [answer for answer in answers if place[answer.number] >= len(issues) // 2]
    duplicates = sum(min(map(place.get, groups.members(each.number))) < place[each.number] for each in answers)
    hits = {each.number for each in answers if any(groups.same(each.number, other) for other in each.candidates[:3])}
    surest = sorted(answers, key=lambda answer: -answer.confidence)[: len(answers) // 10]
    return {
        "recall@3": len(hits) / duplicates,
        "caught@10%": sum(answer.number in hits for answer in surest) / duplicates,
        "comment rate": sum(bool(answer.listed) for answer in answers) / len(answers),
    }


def main(names: list[str]) -> None:
    print("| Tracker | Method | recall@3 | caught@10% | Comment rate |\n| --- | --- | --- | --- | --- |")
    for name in names:
        issues, groups = read_tracker(name), Groups(marked_pairs(name))
        for label, method in {"TF-IDF": tf_idf, "BM25": bm25, "seenit": seenit}.items():
            cells = [
                f"{value:.3f}" if value else "" for value in figures(issues, groups, list(method(issues))).values()
            ]
            print(f"| {name} | {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(TRACKERS))
