"""Scores the workaround classifier on trackers left out of fitting, beside a keyword search.

python -m benchmarks.workarounds           the figures
python -m benchmarks.workarounds --save    refits the shipped weights
python -m benchmarks.workarounds --blind   prints random first quotes, for a reader who is to see nothing else
"""

import argparse
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from benchmarks.data import LABELS, SUPPORT_TRACKERS, TRACKERS, read_rows, read_tracker, tracker_path
from models.workarounds import pool_workarounds
from models.workarounds.classifier import Weights, save_weights
from models.workarounds.features import ThreadPost, thread_of
from models.workarounds.fitting import Example, example_of, fit, quote_example_of
from tests.support import make_comment, make_issue
from training_data.records import Issue

ALL_TRACKERS = (*TRACKERS, *SUPPORT_TRACKERS)
ARGUABLE = 0.6
SENTENCE_TARGETS = {"workaround": 1.0, "arguable": ARGUABLE, "none": 0.0}
# The real labels are mostly of posts that an earlier model scored highly, so terse remedies are rare among them.
WRITTEN_WEIGHT = 2
BLIND_QUOTES = 20
SHOWN_CHARACTERS = 500


@cache
def issues_of(name: str) -> dict[int, Issue]:
    return {issue.number: issue for issue in read_tracker(name)}


def second_half(name: str) -> list[Issue]:
    issues = list(issues_of(name).values())
    return issues[len(issues) // 2 :]


def thread_labels(name: str) -> list[Any]:
    return read_rows(tracker_path(name).with_name(f"{name}.workarounds.jsonl")) if name in TRACKERS else []


def post_labels(name: str, kind: str) -> list[Any]:
    path = LABELS / f"{name}.{kind}.jsonl"
    rows = read_rows(path) if path.exists() else []
    return [row | {"number": int(row["post"].partition("#")[0])} for row in rows]


def located(name: str, row: Any) -> tuple[list[ThreadPost], int]:
    posts = thread_of(issues_of(name)[row["number"]])
    return posts, next(at for at, each in enumerate(posts) if each.post.url.endswith(f"/{row['post']}"))


@cache
def tracker_examples(name: str) -> list[Example]:
    """From the labels of the first half alone."""
    held_out = {issue.number for issue in second_half(name)}
    examples = []
    for row in thread_labels(name):
        if row["number"] not in held_out:
            posts = thread_of(issues_of(name)[row["number"]])
            targets = dict.fromkeys(row["borderline"], ARGUABLE) | dict.fromkeys(row["workarounds"], 1.0)
            examples += [example_of(posts, at, targets.get(each.post.url, 0.0)) for at, each in enumerate(posts)]
    for row in post_labels(name, "sentences"):
        if row["number"] not in held_out:
            examples.append(example_of(*located(name, row), SENTENCE_TARGETS[row["label"]], row["start"]))
    for row in post_labels(name, "quotes"):
        posts, at = located(name, row)
        examples.append(example_of(posts, at, row["label"] != "none", row.get("remedy")))
        examples.append(quote_example_of(posts, at, row["label"] == "actionable", tuple(row["passage"])))
    return examples


def written_examples() -> Iterator[Example]:
    for line in (LABELS / "written-comments.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            text, target = line[2:].replace(r"\n", "\n"), line[0] == "+"
            posts = thread_of(make_issue(1, comments=[make_comment(text)]))
            for example in (example_of(posts, 1, target), quote_example_of(posts, 1, target, (0, len(text)))):
                yield replace(example, weight=WRITTEN_WEIGHT)


@cache
def fitted(without: str | None = None) -> Weights:
    real = (example for name in ALL_TRACKERS if name != without for example in tracker_examples(name))
    return fit([*real, *written_examples()])


def first_quote(name: str, number: int) -> str | None:
    found = pool_workarounds([issues_of(name)[number]], weights=fitted(without=name))
    return found[0].url if found else None


def by_keyword(name: str, number: int) -> str | None:
    comments = issues_of(name)[number].comments
    return next((each.url for each in comments if re.search(r"work.?around", each.body, re.IGNORECASE)), None)


def report(method: str, rows: list[Any], quotes: Iterable[str | None]) -> None:
    quoted = [(row, url) for row, url in zip(rows, quotes, strict=True) if url]
    right = [row for row, url in quoted if url in row["workarounds"] + row["borderline"]]
    recall = sum(bool(row["workarounds"]) for row in right) / sum(bool(row["workarounds"]) for row in rows)
    print(f"| {method} | {len(right) / len(quoted):.3f} | {recall:.3f} |", flush=True)


def print_figures() -> None:
    labelled = [(name, row) for name in TRACKERS for row in thread_labels(name)]
    print("| Method | Precision | Recall |\n| --- | --- | --- |")
    for method, quote in (("Keyword search", by_keyword), ("seenit, on a tracker left out", first_quote)):
        report(method, [row for _, row in labelled], (quote(name, row["number"]) for name, row in labelled))


def print_blind_quotes(name: str) -> None:
    labelled = {row["number"] for row in (*thread_labels(name), *post_labels(name, "sentences"))}
    issues = [issue for issue in second_half(name) if issue.number not in labelled]
    random.Random(0).shuffle(issues)
    found = ((issue, pool_workarounds([issue], weights=fitted(without=name))) for issue in issues)
    quoted = ((issue, each[0].text) for issue, each in found if each and not each[0].unchecked)
    for issue, quote in islice(quoted, BLIND_QUOTES):
        opening = " ".join(issue.body.split())[:SHOWN_CHARACTERS]
        print(f"== {name} {issue.number}\nTITLE: {issue.title}\nOPENING: {opening}\nQUOTE:\n{quote}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--save", action="store_true")
    choice.add_argument("--blind", action="store_true")
    arguments = parser.parse_args()
    if arguments.save:
        save_weights(fitted())
    elif arguments.blind:
        for name in ALL_TRACKERS:
            print_blind_quotes(name)
    else:
        print_figures()


if __name__ == "__main__":
    main()
