"""Commands whose effect cannot be told by reading them."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from models.workarounds.addresses import addresses_in

LONGEST_STAGE = 500
WORDS_IN_A_CELL = 2


class Opaque(Enum):
    RUNS_A_DOWNLOAD = auto()
    RUNS_HIDDEN_TEXT = auto()
    RUNS_ITS_INPUT = auto()
    SENDS_DATA = auto()


_FETCH = (
    r"\b(?:curl|wget|aria2c|iwr|irm|invoke-webrequest|invoke-restmethod|download(?:string|file)|start-bitstransfer"
    r"|bitsadmin|urlcache|urlopen|urlretrieve|requests\.get|fetch(?=\(| -\w*o| http))\b"
)
_SHELL = (
    r"(?:[\w/]{0,20}/)?(?:(?:ba|z|da|k|fi|a|c)?sh|python[\d.]*+(?! -m)|perl|ruby|node|php|lua|osascript"
    r"|iex|invoke-expression|pwsh|powershell|cmd)(?![\w-])"
)
_AS_ROOT = r"(?:(?:sudo|doas|env|xargs|nohup|busybox)(?: -\w+){0,3} ){0,2}(?:\w+=\S{0,80} ){0,5}"
_ARGUMENTS = r"[^\n|;]{0,300}?"
_EVALUATE = rf"(?:(?<![\w./-]){_SHELL}|\b(?:eval|exec|source|loadstring)\b|(?<!\S)\.(?= <))"
_DECODE = (
    r"\b(?:base(?:32|64) (?:-\w*d|--decode)|xxd -\w*r|openssl [\w -]{0,60}-d\b|b(?:32|64|85)decode|frombase64string"
    r"|atob\b|fromhex|unhexlify|fromcharcode|base64_decode|decompress\("
    r"|from\([^()\n]{0,300}?base64)|(?:\\x[0-9a-f]{2}){4}"
)
_RUNS_A_FILE = (
    rf"(?:[\n;&]|\b(?:then|and|run|with)\b) ?(?:[$>] )?{_AS_ROOT}"
    rf"(?:{_SHELL}(?:\.exe)? \S|(?:source|\.) \S|(?:\.|~|/tmp)[/\\]\w|chmod (?:\w*\+\w*x|0?7)"
    r"|start(?:-process)? \S+\.\w"
    r"|dpkg -i|rpm -[iu]|msiexec|java -jar|[\w-]+\.(?:exe|bat|ps1)\b|(?:run|execute) (?:it|the script)\b)"
)
_PATTERNS = {
    Opaque.RUNS_A_DOWNLOAD: [
        rf"{_FETCH}.{{0,500}}?\|\s*{_AS_ROOT}{_SHELL}",  # curl URL | sh
        rf"{_EVALUATE}[^(`\n]{{0,40}}+[(`].{{0,100}}?{_FETCH}",  # sh -c "$(curl URL)"
        r"\b(?:mshta|regsvr32|msiexec|rundll32|deno run)\b.{0,60}?https?:",
    ],
    Opaque.RUNS_HIDDEN_TEXT: [
        rf"(?:{_DECODE}|\b(?:rev|tr|gunzip|zcat|printf|dig|nslookup)\b).{{0,500}}?\|\s*{_AS_ROOT}{_SHELL}",
        rf"{_EVALUATE}[^(`\n]{{0,40}}+[(`].{{0,300}}?(?:{_DECODE})",  # eval(atob(...))
        rf"(?:{_DECODE})(?s:.{{0,500}}?){_RUNS_A_FILE}|\bcertutil\b{_ARGUMENTS}-decode",
        rf"\b(?:powershell|pwsh)\b{_ARGUMENTS} [-/](?:e|ec|en\w*) \S",
        r"\$\{?ifs\b\}?\S|\$\w{1,20}\$\w{1,20} -?\w.{0,200}\|\s*(?:ba)?sh\b",  # a command put together from pieces
    ],
    Opaque.SENDS_DATA: [
        r"/dev/(?:tcp|udp)/|\b(?:nc|ncat|netcat)(?: -\w+){0,4} (?:[\w./-]+ ){1,3}\d{2,5}\b",
        r"\bsocat .{0,80}(?:exec|tcp)",
        r"\b(?:nc|ncat|netcat) -\w*[lec]\b|\| ?(?:nc|ncat|netcat|ssh|sendmail) |>> ?\S{0,80}authorized_keys",
        rf"\b(?:scp|rsync)\b{_ARGUMENTS} [^\s-]\S{{0,200}} [\w@.-]{{2,100}}:",
        r"\b(?:upload(?:file|string|data)|requests\.p(?:ost|ut))\(.{0,200}(?:environ|open\(|\$env|~)",
    ],
}
_COMPILED = {kind: re.compile("|".join(patterns), re.IGNORECASE) for kind, patterns in _PATTERNS.items()}
_FETCH_COMMAND = re.compile(rf"{_FETCH}[^\n|;]{{0,500}}?(?=&&|[\n|;]|$|{_FETCH})|{_FETCH}.{{0,500}}", re.IGNORECASE)
_SAVES = re.compile(r"^(?!curl|irm|fetch|requests)| -\w*o|--output|--remote-name|>", re.IGNORECASE)
_UPLOADS = re.compile(
    r" -[a-zA-Z]*[FT]|(?: -[a-zA-Z]*d| --data[\w-]*| --json) ?=?[\"']?\w*@|\$\((?:cat|env|printenv|base64|<|gh auth)"
    r"|(?i: --(?:form|upload-file|post-file|body-file)| -infile|\$\{?[\w:]{0,40}(?:token|secret|password|key))"
)
_RUN = re.compile(_RUNS_A_FILE, re.IGNORECASE)
_PIPE_TO_INTERPRETER = re.compile(
    r"(?<!\|)\|&? ?[({]? ?"
    r"(?P<wrappers>(?:(?:[\w/]{0,20}/)?(?:sudo|doas|env|xargs|nohup|busybox|exec|command|time|nice|timeout)"
    r"(?: -[\w{}=-]{1,40}+(?: [\w{}%]{1,40})??| \d{1,9}s?){0,4} |\w{1,80}=\S{0,80} ){0,6})"
    r"[\"']?(?:[\w/.~$-]{0,80}/)?"
    r"(?:(?P<shell>(?:ba|z|da|m?k|fi|a|t?c)?sh|source|\.(?= /dev/))|(?:i?python|pypy|lua|php)[\d.]*+|py|perl|ruby|irb"
    r"|node(?:js)?|deno|bun|tclsh|julia|osascript|iex|invoke-expression|pwsh|powershell|cmd)"
    r"(?:\.exe)?(?![\w/=-]|\.\w)[\"']?(?=(?P<arguments>[^\n|]{0,300}))",
    re.IGNORECASE,
)
# With a script or a command of its own, an interpreter takes its input as data. A shell's -s and a lone - undo that.
_SCRIPT = r"(?!-)[\w./~-]+\.(?:\w*sh|py|[cm]?js|ts|rb|pl|php|lua|ps1)\b"
_SHELL_PROGRAM = re.compile(rf"(?: -(?![a-z]*s)[a-z]+)* (?:-[a-rt-z]*c |{_SCRIPT})")
_OTHER_PROGRAM = re.compile(rf"(?: -(?!i\b)[\w.]+)* (?:-m ?\w|-(?:[lanp0]*[eE]|[cpr])[ \"']|{_SCRIPT})")
_EVALUATES_INPUT = re.compile(
    r"\b(?:eval|exec|source|system|iex|(?<!\.)(?:ba|z)?sh)\b|\$\(cat\b|/dev/(?:stdin|fd/0)|-m ?(?:code|pdb|asyncio)\b"
)
_FETCH_WORD = re.compile(rf"(?<![^\s(]){_FETCH}", re.IGNORECASE)
_WRITABLE_PAGE = re.compile(r"/[^/]+/[^/]+/(?:issues|pulls?|discussions|wiki|commits?|compare)\b")
# The shell drops these from a word: c""url, cu\rl, p'i'p.
_NEEDLESS_QUOTING = re.compile(
    r"(?<=\w)(?:\"\"|''|\^)(?=\w)|(?<=\w)([\"'])(\w{1,20})\1|(?<!\S)([\"'])(\w{1,20})\3(?=[\w ])"
)
_ESCAPED_WORD = re.compile(r"(?<!\S)[a-z]{0,6}(?:\\[a-z]{1,6}){1,4}(?= )")
_QUOTED_HOST = re.compile(r"://[\w.-]*+[\"'][\w.\"'-]*\w")
_CODE_SPAN = re.compile(r"(?<![^\s(])(?<!eval )`([^`\n]{1,1000})`")


def joined(text: str) -> str:
    """Each command on one line, without the quoting that only disguises a word."""
    text = re.sub(r"\\\n(?: {4})?|(?<= )[`^]\n|(?<=\|) *\n(?! *\|)", "", text)
    text = _QUOTED_HOST.sub(lambda host: re.sub("[\"']", "", host[0]), text)
    return _ESCAPED_WORD.sub(lambda word: word[0].replace("\\", ""), _NEEDLESS_QUOTING.sub(r"\2\4", text))


def as_typed(shown: str) -> str:
    return re.sub(r"[^\S\n]+", " ", _CODE_SPAN.sub(r"\1", joined(shown)))


def opaque_kinds(shown: str) -> list[Opaque]:
    text = as_typed(shown)
    kinds = {kind for kind, pattern in _COMPILED.items() if pattern.search(text)}
    kinds.update(_piped_scripts(text))
    if Opaque.RUNS_HIDDEN_TEXT in kinds:  # one caution about it says enough
        kinds.discard(Opaque.RUNS_ITS_INPUT)
    last_run = max((run.start() for run in _RUN.finditer(text)), default=-1)
    for fetch in _FETCH_COMMAND.finditer(text):
        addresses = list(addresses_in(fetch[0]))
        if any(not address.is_local for address in addresses) or (not addresses and "$" in fetch[0]):
            if _SAVES.search(fetch[0]) and fetch.start() < last_run:
                kinds.add(Opaque.RUNS_A_DOWNLOAD)
            if _UPLOADS.search(fetch[0]):
                kinds.add(Opaque.SENDS_DATA)
    return [kind for kind in Opaque if kind in kinds]


def _piped_scripts(text: str) -> Iterator[Opaque]:
    for line in text.split("\n"):
        for pipe in _PIPE_TO_INTERPRETER.finditer(line):
            source = re.split(r"[|;]|&&", line[max(0, pipe.start() - LONGEST_STAGE) : pipe.start()])[-1]
            # In "| shell | bash |" the bars draw a table.
            is_table_cell = line.lstrip().startswith("|") and len(source.split()) <= WORDS_IN_A_CELL
            if not is_table_cell and _runs_its_input(pipe):
                yield Opaque.RUNS_A_DOWNLOAD if _FETCH_WORD.search(source) else Opaque.RUNS_ITS_INPUT


def _runs_its_input(pipe: re.Match[str]) -> bool:
    own_program = _SHELL_PROGRAM if pipe["shell"] else _OTHER_PROGRAM
    arguments = pipe["arguments"]
    return "xargs" in pipe["wrappers"] or not own_program.match(arguments) or bool(_EVALUATES_INPUT.search(arguments))


def fetches_only_own_files(shown: str, issue_url: str) -> bool:
    """Anyone can write on the project's issues and pull requests, so those pages are not its files."""
    fetches = [(fetch, list(addresses_in(fetch))) for fetch in _FETCH_COMMAND.findall(as_typed(shown))]
    return bool(fetches) and all(
        addresses
        and "$" not in fetch
        and all(each.is_own(issue_url) and not _WRITABLE_PAGE.match(each.path) for each in addresses)
        for fetch, addresses in fetches
    )
