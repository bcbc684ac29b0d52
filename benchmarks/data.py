"""The evaluation data: real trackers, the duplicates that their people marked, and labels."""

import json
import os
from pathlib import Path
from typing import Any

from training_data.exports import read_export
from training_data.records import Issue

DATA = Path(os.environ.get("SEENIT_EVAL_DATA", Path(__file__).parents[2] / "shared"))
LABELS = Path(__file__).with_name("labels")
TRACKERS = ("rust", "cython", "neovim")
SUPPORT_TRACKERS = ("xmrig", "monero", "monero-gui")  # with too few marks to score recall
ALL_TRACKERS = (*TRACKERS, *SUPPORT_TRACKERS)
HELPFUL = ("same", "useful")
LEFT_OUT_WEIGHTS = Path(__file__).parents[1] / ".cache" / "left-out"


def tracker_path(name: str) -> Path:
    path = DATA / "trackers" / f"{name}.jsonl.gz"
    if not path.exists():
        raise SystemExit(f"{path} is missing: set SEENIT_EVAL_DATA to the folder that holds trackers/")
    return path


def read_tracker(name: str) -> list[Issue]:
    return list(read_export(tracker_path(name)))


def marked_pairs(name: str) -> list[tuple[int, int]]:
    rows = tracker_path(name).with_name(f"{name}.duplicates.tsv").read_text().splitlines()[1:]
    return [(int(first), int(second)) for first, second in map(str.split, rows)]


def read_rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
