"""How programs write their logs, with a file for each ecosystem. docs/architecture.md says how to add a format."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from models.errors.cued_patterns import CuedPatterns

# A marker announces an error, a summary only reports that something else went wrong, and noise is neither. A crash is
# one that any bug can cause, so only its stack frames tell two apart. A prefix is what a logger puts before each line.
FLAGS = {"marker": re.NOFLAG, "summary": re.IGNORECASE, "noise": re.IGNORECASE, "crash": re.IGNORECASE}
# What `<time>` stands for in a prefix.
_TIME = r"\d{1,2}:\d\d:\d\d(?:[.,:]\d+)?(?: ?(?:Z|[AP]M|[+-]\d\d:?\d\d|UTC|GMT|[A-Z]{1,3}[SD]?T)\b)?"


@dataclass(frozen=True, slots=True)
class Format:
    kind: str
    name: str
    pattern: str
    examples: Sequence[str]
    counter_examples: Sequence[str] = ()
    cues: Sequence[str] = ("",)  # in lower case. The pattern runs only on a line that holds one


FORMATS = [
    Format(kind, **row)
    for file in sorted(files(__package__).iterdir(), key=lambda each: each.name)
    if file.name.endswith(".toml")
    for kind, rows in tomllib.loads(file.read_text(encoding="utf-8")).items()
    for row in rows
]


def patterns_of(kind: str, formats: Sequence[Format] = FORMATS) -> CuedPatterns:
    return CuedPatterns(*((each.cues, each.pattern) for each in formats if each.kind == kind), flags=FLAGS[kind])


def prefix_pattern(formats: Sequence[Format] = FORMATS) -> re.Pattern[str]:
    patterns = (each.pattern.replace("<time>", _TIME) for each in formats if each.kind == "prefix")
    return re.compile(f"(?:{'|'.join(patterns)}) ?")
