"""Replaces what differs between two machines that hit the same error."""

import re

# Opens a name that may be the reporter's own (a file, a pod), or may be the very thing that is wrong.
NAME_MARK = "~"

_SEGMENT = r"[^\s/\\\"'`:,;()<>\[\]|]"
_CODE_KINDS = "code|status|errno|(?:win|os )?error|signal|http|response|returned|exit"
_OF_A_CAUSE = "(?i:err|code|cause|reason|status)"
_SYMBOL_KINDS = (
    "module|import|package|field|key|symbol|option|flag|property|attribute|column|relation|function|method|type"
    "|directive|argument|parameter|variable|constant|element|plugin|rule|keyword|encoder|codec|filter"
)
# In order. Each row is what it finds, a pattern, and what takes its place.
_VARYING = (
    ("escape", r"\\(?=\")", ""),
    ("request id", r"(?i)\b(?:request|host|trace|correlation)[ _-]?id\"?[:=] ?\S+", ""),
    ("missing header", r"'([^' ]+)' file not found", r"\1: No such file or directory"),  # as Clang and GCC say it
    ("closing class", r"(?<=.{20}) \((?:[A-Z]\w*::[\w:]+|[A-Z]\w*(?:Error|Exception))\)$", ""),
    ("closing aside", rf"(?<=.{{20}}) \((?=[\w@ ]{{1,20}}: )(?=.{{1,300}}+$)(?!.*(?:{_OF_A_CAUSE})).+\)'?$", ""),
    ("closing fields", rf"(?<=.{{20}})(?:, (?!\w*(?:{_OF_A_CAUSE}))\w{{1,20}}: [^,]{{1,200}}+){{2,12}}+$", ""),
    ("closing dump", r"(?<=.{20}):? %?\{\w+: .{0,600}\}$", ""),
    ("link", r"\]\(https?://[^\s)]+\)", "]"),
    ("space in a path", r"(?<=[\\/])([\w.]+) (?:([\w.()]+) )?(?=[\w.()]+\\)", r"\1\2"),
    ("url", r"\b[a-z][a-z0-9+]{1,15}://[^\s\"'`<>]*[^\s\"'`<>:,.;)]", "<url>"),
    ("time", r"\b\d{4}[-/]\d\d[-/]\d\d(?:[T ][\d:.,]+(?:Z|[+-][\d:]+)?)?|\b\d\d:\d\d:\d\d(?:\.\d+)?\b(?!:)", "<time>"),
    ("address", r"\b(?:\d{1,3}(?:\.\d{1,3}){3}|localhost)(?::\d+|/\d+)?", "<address>"),
    ("IPv6 address", r"\[[\da-f:]*::[\da-f:]*\](?::\d+)?", "<address>"),
    ("hardware address", r"\b[\da-f]{1,2}(?::[\da-f]{1,2}){5,7}\b", "<address>"),
    ("uuid", r"(?i)\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b", "<id>"),
    ("windows status", r"(?i)\b0x([8c]0[\da-f]{6})\b", r"H\1"),
    ("pointer or hash", r"\b0x[\da-fA-F]+\b|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}\b|\b[\dA-F]{12,}\b", "<id>"),
    (
        "random id",
        r"(?<![\w.-])(?=[^\W_][\w-]{15,63}(?![\w-]))(?=(?:[A-Za-z_-]*+\d++){3})(?=[\w-]*[a-z][A-Z])[\w-]+",
        "<id>",
    ),
    ("dumped object", r"(?<![\w.])[\w.]*\{(?:[^{}]|\{[^{}]*\})*\}(?=:)", "<object>"),
    (
        "position",
        r"(?<=\w)(?::\d+){1,2}(?:: \d+:\d+)?(?![\w.])|\(\d+,\d+\)|\b(?:line|column|col|position|character) \d+",
        "",
    ),
    (
        "relative module",
        r"(?i)\b(resolve|module|import) [\"']\.{1,2}/(?:[\w.@-]+/)*?([\w.-]+)(?:/index[\w.]*)?[\"']",
        r"\1 \2",
    ),
    ("path", rf"(?<![\w/\\.-])(?:[A-Za-z]:|~|\.+)?(?:[/\\]+{_SEGMENT}+)*[/\\]+({_SEGMENT}+)[/\\]?", rf"{NAME_MARK}\1"),
    ("relative path", r"(?<![\w/\\.~-])(?:[\w.@-]+[/\\])+([\w-]+\.\w{1,5})\b(?![/\\.]\w)", rf"{NAME_MARK}\1"),
    ("host", r"(?<![\w.~-])(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|edu|local|internal|lan)\b(?![./]\w)", "<address>"),
    ("version", r"(?<![\w.])v?\d+(?:\.\d+)++(?:[-+.]?[A-Za-z]\w*+)*+(?:\.\d+)*", "<version>"),
    ("code", rf"(?i)\b({_CODE_KINDS})([:= (]+)(-?\d{{1,10}})\b", r"\1\2N\3"),
    ("http status", r"\b([45]\d\d)(?= \(?[A-Z][A-Za-z]+)", r"N\1"),
    ("quantity", r"(?<![\w.~])-?\d[\d,]*(?:\.\.\d+)?(?:[a-zA-Zµ]{1,3}\d*){0,3}\b", "<number>"),
    ("generated name", r"(?<![\w.~-])(?=[a-z\d.]*-)(?=[a-z.-]*\d)[a-z][a-z\d.-]*\w", rf"{NAME_MARK}\g<0>"),
    ("quoted symbol", rf"(?i)\b({_SYMBOL_KINDS}):? [\"']([\w./@-]+)[\"']", r"\1 \2"),
    ("quoted identifier", r"\"([a-z]+(?:_|[A-Z])[A-Za-z_]+)\"", r"\1"),
    ("quoted name", r"(?<!\w)(?:\"([a-z][\w./@:-]*)\"|['(]([a-z]\w*(?:-\w+)+)[')])", rf"{NAME_MARK}\1\2"),
)
_PATTERNS = [(re.compile(pattern), replacement) for _, pattern, replacement in _VARYING]


def mask(message: str) -> str:
    for pattern, replacement in _PATTERNS:
        message = pattern.sub(replacement, message)
    return " ".join(message.split())
