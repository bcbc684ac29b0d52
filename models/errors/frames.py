"""Where an error happened: the innermost functions of its stack trace that are not the runtime's own."""

import re
from collections.abc import Iterable, Sequence

from models.errors.lines import LogLine

TOP_FRAMES = 3
MAX_TRACE_LINES = 80
# Text between an error and its trace, such as a signal's details or a goroutine's heading.
MAX_GAP = 6
MAX_PYTHON_GAP = 4  # for the lines of source that it prints under a frame
MINIFIED_LENGTH = 2  # such names change with every build

_PYTHON_FRAME = re.compile(r'File "[^"]+", line \d+, in (\S+)|File \S+:\d+, in ([\w.]+)')
_FRAME = re.compile(
    r"""
      at\ (?:async\ |new\ )?([\w$.<>/`+\[\]]+)\ ?(?:\[as\ \w+\]\ )?\(        # JVM, .NET, Node
    | [^\W\d]{1,4}\ ((?:[A-Z][\w`<>+]*\.){2,}[\w<>`.]+)\(                 # .NET, in any language
    | (?:frame\ )?\#\d+:?\ +(?:0x\w+\ (?:in\ )?)?(?:\S+`)?([A-Za-z_][\w:~.]*)  # gdb, lldb, sanitizers
    | \d+:\ +(?:0x\w+\ -\ )?(?!0x)(<?[A-Za-z_]\w*::\S+?)(?:::h\w{16,})?$    # Rust
    | \d+\ +\S+\ +0x\w+\ ([A-Za-z_][\w:]*)                                  # macOS crash reports
    | ((?:[\w.-]+/)*[\w-]+\.(?:\(\*?\w+\)\.)?[\w.]+)\((?:[{0.].*)?\)$       # Go
    | \S+:\d+:\ ?in\ (?:function\ )?[`'<]([^'>]+)['>](?!:)                  # Lua, Ruby
    """,
    re.VERBOSE,
)
_RUNTIME = re.compile(
    r"<?(?:runtime[./]|testing\.|java\.|jdk\.|sun\.|kotlin\.|scala\.|System\.|std::|core::|alloc::|rt::|sys::|_[_a-z]|error$"
    r"|(?:rust_)?(?:begin_unwind|panic)|raise$|abort$|assert|pthread_kill|mem(?:cpy|move|set)$|str(?:len|cmp|cpy)$|free$|<module>)"
)


def is_frame(text: str) -> bool:
    return bool(_PYTHON_FRAME.match(text) or _FRAME.match(text))


def heads_a_trace(lines: Sequence[LogLine], index: int) -> bool:
    """Whether a stack trace starts right below. What stands there is its error, however it is worded."""
    below = next((line.text for line in lines[index + 1 : index + 3] if line.text), "")
    above = (line.text for line in lines[max(0, index - 3) : index + 1])
    return below.startswith(("at ", "#0 ")) and bool(_FRAME.match(below)) and not any(map(is_frame, above))


def frames_of(lines: Sequence[LogLine], index: int) -> tuple[str, ...]:
    """The frames of the error on `lines[index]`. Python prints them above it, everything else below."""
    above = _names(_PYTHON_FRAME, reversed(lines[max(0, index - MAX_TRACE_LINES) : index]), MAX_PYTHON_GAP)
    names = above or _names(_FRAME, lines[index + 1 : index + MAX_TRACE_LINES], MAX_GAP)
    own = (name.rpartition("/")[2] for name in names if len(name) > MINIFIED_LENGTH and not _RUNTIME.match(name))
    return tuple(dict.fromkeys(own))[:TOP_FRAMES]


def _names(pattern: re.Pattern[str], lines: Iterable[LogLine], max_gap: int) -> list[str]:
    names: list[str] = []
    gap = 0
    for line in lines:
        if frame := pattern.match(line.text):
            names.append(frame[frame.lastindex or 0])
            gap = 0
        elif (gap := gap + 1) > max_gap or line.text.startswith(("Caused by", "Traceback", "During handling")):
            break
    return names
