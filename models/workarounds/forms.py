"""What sort of thing a text gives its reader to type, or shows them: a flag, a command, a setting, a log."""

import re

MAX_CHARACTERS = 600

_TOOLS = (
    r"sudo|apt(?:-get)?|yum|dnf|pacman|apk|brew|port|pkg|choco|winget|snap|flatpak|pip3?|conda|npm|npx|yarn|gem|cargo"
    r"|git|docker|kubectl|helm|systemctl|sysctl|export|chmod|chown|rm|ln|mv|cp|mkdir|cmake|ulimit|setx|unset"
)
_FORMS = {
    "flag": r"(?<![\w-])--?[a-zA-Z][\w-]*",
    "assignment": r"\w=[\w\"'/$-]",
    "setting": r"\"[\w-]+\" ?: ?\S",
    "constant": r"\b[A-Z][A-Z\d]+_[A-Z\d_]+\b",
    "path": r"(?<![\w:/])(?:~|\.{1,2})?/[\w.-]+/|\b[A-Z]:\\|%[A-Z]+%",
    "file": r"\w\.(?:json|ya?ml|toml|conf|ini|cfg|txt|bat|cmd|sh|exe|dll)\b",
    "version": r"(?<![\w.])v?\d+\.\d+(?:\.\d+){0,2}(?![\w.]*\d)",
    "span": r"(?<!`)`[^`\n]+`",
    "quoted": r"\"[^\"\n]{2,40}\"",
    "command": rf"(?m:^|`|\$ |: )(?:{_TOOLS}) [\w./~$-]",
    "install": r"\b(?:apt(?:-get)?|yum|dnf|apk|brew|pkg|choco|winget|pip3?|conda|npm|cargo) (?:-\S+ )?(?:install|add)",
    "menu": r"\w ?(?:->|→|=>) ?[A-Z]|\w > [A-Z]",
    "steps": r"(?m)^ *2[.)] ",
    "log": r"\d\d:\d\d:\d\d|\b0x[\da-f]{6}|\w:\d+:\d*",
    "failure": r"(?i)\b(?:error|warning|exception|fatal)\]?:|\bTraceback\b|\bundefined reference\b",
    "probe": r"\b(?:gdb|lldb|valgrind|strace|ldd|uname|lscpu|dmesg|bisect)\b|--(?:log.level|verbose|debug|version)\b",
    "diff": r"(?m)^(?:@@ |\+\+\+ |```diff)",
    "commit": r"\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b|/commit/|/pull/",
    "source": r"/blob/|\b[Ll]ines? \d|\w\.(?:c|cc|cpp|h|hpp|rs|go|java)\b|#(?:if|define|include)|\w::\w",
    "release link": r"/releases?\b|/downloads?\b",
    "comment link": r"#(?:issue|discussion)comment-",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _FORMS.items()}
_EXACT = frozenset(("flag", "assignment", "setting", "command", "install"))
_OUTPUT = frozenset(("log", "failure", "probe", "diff"))


def forms_in(text: str) -> set[str]:
    """The names of the forms in its opening, and "exact" if it holds something to type that is no mere output."""
    opening = text[:MAX_CHARACTERS]
    forms = {name for name, pattern in _PATTERNS.items() if pattern.search(opening)}
    return forms | {"exact"} if forms & _EXACT and not forms & _OUTPUT else forms
