"""Cross-validates the workaround classifier, beside a keyword search. With --save, refits the shipped weights.

python -m benchmarks.workarounds [--save]
"""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from benchmarks.data import LABELS, TRACKERS, read_rows, read_tracker, tracker_path
from models.workarounds import pool_workarounds
from models.workarounds.classifier import save_weights
from models.workarounds.features import thread_of
from models.workarounds.fitting import Example, example_of, fit
from tests.support import make_comment, make_issue
from training_data.records import Issue

FOLDS = 10
ARGUABLE = 0.6
WRITTEN_WEIGHT = 2


class Thread(NamedTuple):
    tracker: str
    issue: Issue
    sure: list[str]
    borderline: list[str]

    def examples(self) -> list[Example]:
        posts = thread_of(self.issue)
        targets = dict.fromkeys(self.borderline, ARGUABLE) | dict.fromkeys(self.sure, 1.0)
        return [example_of(posts, at, targets.get(each.post.url, 0.0)) for at, each in enumerate(posts)]


def labelled_threads() -> list[Thread]:
    threads = []
    for name in TRACKERS:
        issues = {issue.number: issue for issue in read_tracker(name)}
        rows = read_rows(tracker_path(name).with_name(f"{name}.workarounds.jsonl"))
        threads += [Thread(name, issues[row["number"]], row["workarounds"], row["borderline"]) for row in rows]
    return threads


@cache
def sentence_examples(name: str) -> list[Example]:
    """Model-labelled sentences from other threads than the labelled ones. They train and measure nothing."""
    issues = {issue.number: issue for issue in read_tracker(name)}
    examples = []
    for row in read_rows(LABELS / f"{name}.sentences.jsonl"):
        posts = thread_of(issues[int(row["post"].partition("#")[0])])
        at = next(at for at, each in enumerate(posts) if each.post.url.endswith(f"/{row['post']}"))
        whole = example_of(posts, at, {"workaround": 1.0, "arguable": ARGUABLE, "none": 0.0}[row["label"]])
        starts = [sentence.start for sentence in posts[at].content.sentences]
        examples.append(Example([whole.rows[bisect_right(starts, row["start"]) - 1]], whole.target))
    return examples


def extra_examples(without: object = None) -> list[Example]:
    return [
        *written_examples() * WRITTEN_WEIGHT,
        *(each for name in TRACKERS if name != without for each in sentence_examples(name)),
    ]


def written_examples() -> list[Example]:
    lines = (LABELS / "written-comments.txt").read_text(encoding="utf-8").splitlines()
    return [
        example_of(thread_of(make_issue(1, comments=[make_comment(line[2:].replace(r"\n", "\n"))])), 1, line[0] == "+")
        for line in lines
        if not line.startswith("#")
    ]


def cross_validated(threads: list[Thread], examples: list[list[Example]], folds: list[object]) -> list[str | None]:
    first_quotes: list[str | None] = [None] * len(threads)
    for fold in set(folds):
        others = [example for each, its in zip(examples, folds, strict=True) if its != fold for example in each]
        weights = fit([*others, *extra_examples(without=fold)])
        for place in (place for place, its in enumerate(folds) if its == fold):
            found = pool_workarounds([threads[place].issue], weights=weights)
            first_quotes[place] = found[0].url if found else None
    return first_quotes


def by_keyword(thread: Thread) -> str | None:
    return next((each.url for each in thread.issue.comments if re.search(r"work.?around", each.body, re.I)), None)


def report(method: str, threads: list[Thread], quotes: Iterable[str | None]) -> None:
    quoted = [(thread, url) for thread, url in zip(threads, quotes, strict=True) if url]
    right = [thread for thread, url in quoted if url in thread.sure + thread.borderline]
    recall = sum(bool(thread.sure) for thread in right) / sum(bool(thread.sure) for thread in threads)
    print(f"| {method} | {len(right) / len(quoted):.3f} | {recall:.3f} |", flush=True)


def main() -> None:
    threads = labelled_threads()
    examples = [thread.examples() for thread in threads]
    print("| Method | Precision | Recall |\n| --- | --- | --- |")
    report("Keyword search", threads, map(by_keyword, threads))
    report("seenit, ten folds", threads, cross_validated(threads, examples, [n % FOLDS for n in range(len(threads))]))
    report("seenit, on a tracker left out", threads, cross_validated(threads, examples, [t.tracker for t in threads]))
    if "--save" in sys.argv:
        save_weights(fit([*(example for each in examples for example in each), *extra_examples()]))


if __name__ == "__main__":
    main()
