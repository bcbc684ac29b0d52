"""Measures the second opinion's prompt against model-labelled pairs, with answers that were got in any way.

python -m benchmarks.second_opinion prompts FOLDER    writes prompts-N.txt, without labels
python -m benchmarks.second_opinion score FILE...     each line of a file is a pair's name, a space, and the reply
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.data import DATA, read_rows, read_tracker
from bot.answering.second_opinion.question import INSTRUCTIONS, question_about, read_answer
from training_data.history import as_filed, as_of

PAIRS = 200
FILE_CHARACTERS = 90_000
HELPFUL = ("same", "useful")


def sample() -> dict[str, dict[str, Any]]:
    """By a name that gives nothing away. seenit does not ask about an issue that the reporter knew."""
    paths = sorted((DATA / "trackers").glob("*.judged.jsonl"))
    rows = [row | {"tracker": path.name.partition(".")[0]} for path in paths for row in read_rows(path)]
    if not rows:
        raise SystemExit(f"{DATA} has no trackers/*.judged.jsonl: set SEENIT_EVAL_DATA")
    chosen = random.Random(0).sample([row for row in rows if row["label"] != "known"], PAIRS)
    return {f"pair-{place:03}": row for place, row in enumerate(chosen, 1)}


def questions() -> Iterator[tuple[str, str]]:
    pairs = sample()
    for tracker in sorted({row["tracker"] for row in pairs.values()}):
        issues = {issue.number: issue for issue in read_tracker(tracker)}
        for name, row in pairs.items():
            if row["tracker"] == tracker:
                new = issues[row["number"]]
                yield name, question_about(as_filed(new), as_of(issues[row["match"]], new.created_at))


def write_prompts(folder: Path) -> None:
    head = f"== system message, the same for every pair\n{INSTRUCTIONS}\n"
    files = [head]
    for name, question in sorted(questions()):
        part = f"\n== {name}\n{question}\n"
        if len(files[-1]) + len(part) > FILE_CHARACTERS:
            files.append(head)
        files[-1] += part
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(files, 1):
        (folder / f"prompts-{number}.txt").write_text(text, encoding="utf-8")
    print(f"{PAIRS} prompts are in {len(files)} files in {folder}.")


def score(paths: list[Path]) -> None:
    pairs = sample()
    lines = (line.strip().partition(" ") for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    answers = {name: read_answer(reply) for name, _, reply in lines if name}
    if unknown := answers.keys() - pairs.keys():
        raise SystemExit(f"{min(unknown)} is not the name of a pair")
    answered = [row | {"yes": answers[name]} for name, row in pairs.items() if answers.get(name) is not None]
    print(f"{len(answered)} of {len(pairs)} pairs have a yes or a no.")
    print(f"{'':12}{'helpful of all':>20}{'helpful of yeses':>20}{'yes of helpful':>20}")
    for tracker in (*sorted({row["tracker"] for row in answered}), "all"):
        rows = [row for row in answered if tracker in (row["tracker"], "all")]
        helpful = [row for row in rows if row["label"] in HELPFUL]
        found, yeses = sum(row["yes"] for row in helpful), sum(row["yes"] for row in rows)
        print(f"{tracker:12}{_share(len(helpful), len(rows))}{_share(found, yeses)}{_share(found, len(helpful))}")


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / max(whole, 1):.2f})".rjust(20)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["prompts", folder]:
            write_prompts(Path(folder))
        case ["score", *files] if files:
            score(list(map(Path, files)))
        case _:
            raise SystemExit(__doc__)
