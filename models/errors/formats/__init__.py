"""How programs write their logs, with a file for each ecosystem. docs/architecture.md says how to add a format."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from models.errors.cued_patterns import CuedPatterns

# A marker announces an error, a summary only reports that something else went wrong, and noise is neither.
FLAGS = {"marker": re.NOFLAG, "summary": re.IGNORECASE, "noise": re.IGNORECASE}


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
