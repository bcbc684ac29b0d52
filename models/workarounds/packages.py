"""Finds the packages, images and plugins that a text tells its reader to install."""

import re
from collections.abc import Iterator

from models.matching.words import STOP_WORDS

# Commands that install each of their arguments. An operating system's own repositories are closed to strangers.
_INSTALLERS = {
    r"pip[\d.]*|pipx|pipenv|uv(?: tool)?|poetry|pdm|rye|pixi(?: global)?|conda|(?:micro)?mamba": "install|add|inject",
    r"npm|pnpm|yarn(?: global)?|bun|deno|expo|ng": "install|i|in|add|update|up|upgrade",
    r"cargo|gem|bundle|luarocks|cabal|opam|nimble|vcpkg|pub|mix|cpanm?|krew|asdf|mise": "b?install|add",
    r"go|composer(?: global)?": "get|install|require",
    r"brew(?: cask)?|choco|winget|scoop|snap|flatpak|nix profile": "(?:re)?install|tap|bucket add|remote-add",
    r"helm|dotnet(?: tool)?|nuget|gh|\w+ (?:plugins?|extensions?)": "(?:repo |extension )?(?:install|add(?: package)?)",
    r"yay|paru|pikaur|trizen|pamac": "-S[yu]*|build",
    r"code|codium|cursor|dnf|yum": "--install-extension|copr enable",
    r"git": "remote add \\S+",
}
# Commands that fetch their first argument, and pass it the rest.
_RUNNERS = {
    r"npm|pnpm|yarn|bun|pipx|uv tool|nix|composer": "exec|dlx|x|create(?:-project)?",
    r"pipx|uv tool|nix": "run",
    r"npm": "init",
    r"(?:docker|podman|nerdctl|crictl|ctr)(?: images?| container| plugin)?": "run|pull|create",
    r"gh": "repo clone",
}
_OPTIONS = r"(?: [-+][\w=./:-]{1,80}(?: [\w./:-]{1,80})??){0,4}?"


def _commands(table: dict[str, str]) -> str:
    return "|".join(rf"(?:{tools})(?:\.exe)?{_OPTIONS}`? `?(?:{verbs})" for tools, verbs in table.items())


_COMMAND = re.compile(
    rf"(?<![\w.-])(?:(?P<runner>{_commands(_RUNNERS)}|npx|pnpx|bunx|uvx)"
    rf"|{_commands(_INSTALLERS)}|easy_install|cpanm|install-(?:module|package|script))(?=[ `])",
    re.IGNORECASE,
)
_TAKES_A_VALUE = re.compile(
    r"--(?:requirement|constraint|target|prefix|root|python(?:-version)?|version|vers|tag|branch|rev|path"
    r"|features|name|namespace|env|env-file|volume|mount|publish|network|net|user|workdir|entrypoint|platform|restart"
    r"|cap-add|device|gpus|memory|cpus|label|add-host|hostname|security-opt|ulimit|shm-size|set|values|filter|omit"
    r"|workspace|no-binary|only-binary|upgrade-strategy|cache(?:-dir)?|timeout|group|extra|dns|log-driver|runtime"
    r"|pull|pid|ipc|loglevel)"
)
# Any option that is in neither list may take a value or not.
_TAKES_NO_VALUE = re.compile(
    r"-[ditPyqgUD]+|--(?:yes|rm|detach|interactive|tty|privileged|init|read-only|quiet|silent|verbose|force|global"
    r"|upgrade|pre|locked|dev|save(?:-dev|-exact)?|legacy-peer-deps|force-reinstall|no-[\w-]+)?|-.*=.*"
)
# These are published under their own names, in the registry that they install from.
_SELF_INSTALLER = re.compile(r"(pipx?|pipenv|uv|poetry|pdm|conda|mamba|npm|pnpm|yarn|bun)[\d.]*(?:\.exe)?[ `]")
_PLAIN_VERSION = r"(?:@(?:latest|next)|(?:@[~^]?|[<>=~]=?)\d[\d.x*]*)?"
_SHORT_OPTIONS = {"docker|podman|nerdctl": "epvuwmlh", "pip|uv": "rctC", "conda|m.*mba|helm": "npf", "cargo": "jF"}
# A variable could hold any name, so it counts as one.
_NAME = re.compile(r"(?:@|\$[({]?)?\w[\w.+-]*(?:/[\w.+-]+)*")
_NOT_A_NAME = re.compile(r"v?\d[\d.x]*(?:[-.]?(?:a|b|rc|dev|alpha|beta)[\d.]*)?")
_REGISTRY = re.compile(r"^(?:npm|jsr|github|gitlab|ppa):|^docker\.io/(?:library/)?|^[\w-]+::")
_STARTS_WITH_A_HOST = re.compile(r"[^/]*\.\w+/")
# In widget@stranger/fork, the code comes from the second name.
_ALIAS = re.compile(r"^@?[\w./-]+@(?=[\w-]+/)(?!refs/)")
_PROSE_WORDS = """
    again after before all always away both command does doesn't didn't either everything error fail failed fails
    failing finally first fix fixed fixes from helped helps inside instead latest locally manually new newer not now
    old older once one only problem resolved seems solved solves still step twice until using version via without
    work worked working works dependencies dependency missing required following correct same right other another
"""
_ENGLISH = STOP_WORDS | frozenset(_PROSE_WORDS.split())

_SPEC = r"(@?\w[\w./@:+-]{0,200}+)"
_KIND = r"(?:package|module|library|plugin|extension|add-?on|gem|crate|image|action|dependency|fork)"
_TAKE = r"\b(?:(?:re)?install|add|us(?:e|ing)|tr(?:y|ied)|pull|switch(?:ed|ing)? to)(?:ed|ing)?"
# Other ways to name one, each with the name as its only group.
_MENTIONS = [
    rf"\b(?:uses|(?:\w+_)?image|repository)[\"']?(?:: |=)[\"'`]?{_SPEC}",  # image: x, --image=x
    rf"--(?:image|with|from(?=[ =]\S+ \w)|package|channel|index|registry)[ =](?!\w+://){_SPEC}",
    rf"(?m:^ *(?-i:FROM) (?:--\S+ )?)(?=[\w.-]+[:/]){_SPEC}",
    rf"\b(?:npm|jsr|github|gitlab|ppa|docker):(?://)?{_SPEC}",  # an alias, or an added repository
    rf"\b(?:plug(?:in)?|use|neobundle|packadd|minpac#add|dein#add)[ ({{]+[\"'](?=[\w.-]+/){_SPEC}",
    r"[\"']([\w-]+/[\w.-]*(?:n?vim)[\w.-]*)[\"']",
    rf"(?m:^[ +-]*(?:gem|pod) [\"']){_SPEC}",
    rf"\b(?:install\.packages|install_github|pkg\.add|packagereference include)[(=][\"']{_SPEC}",
    r"\b(?:implementation|api|classpath)[ (]+[\"']([\w.-]+):[\w.-]+:|<groupid>([\w.-]+)<",
    # Lines of package.json, requirements.txt and Cargo.toml.
    r"\"(?!(?:\w*version|node|npm)\")(@?[\w./-]+)\": ?\"(?:[~^]\d|[<>]=?\d|\d+\.\d+\.\d[\w.-]*\"|latest\")",
    r"(?m:^[ +-]*|[\"'`])([a-z][\w.-]*)(?:\[[\w,-]+\])?(?:==|>=|~=|<=?)\d+\.[\d*]",
    r"(?m:^[ +]*)(?![\w-]*(?:version|python))([\w-]+) = (?:\"[~^=]?\d+\.\d[\d.]*\"(?!,)|\{ ?(?:version|git)\b)",
    rf"{_TAKE} (?:the |this |my |a )?`{_SPEC}` (?:\w+ )?{_KIND}\b",
    rf"{_TAKE} (?:the |this |my |a )?(?:\w+ )?{_KIND} `{_SPEC}`",
    rf"\b(?:re)?install(?:ed|ing)? (?:the|my) {_SPEC} {_KIND}\b|\b{_KIND} (?:called|named) `?{_SPEC}",
    rf"(?<![\w-])install(?:ed|ing)? `{_SPEC}`|{_TAKE} `?{_SPEC}`? (?:from|via|with) `?(?:npm|pypi|pip|the aur|aur)\b",
]
_MENTION_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _MENTIONS]
# The project's own remote also serves what was pushed to any fork.
_FETCHED_COMMIT = re.compile(r"\bgit (?:fetch|pull) \w+ ([0-9a-f]{40})\b")
_PULL_REQUEST = re.compile(r"\bgh pr checkout #?(\d+)|\bpull/(\d+)/(?:head|merge)\b")
_COMMIT = re.compile(r"[@#](?:[0-9a-f]{7,40}|refs/pull/\d+/\w+)$")


def packages_in(text: str) -> Iterator[str]:
    """Lower-case names without their versions. An address is left to `addresses_in`."""
    for spec in (*_arguments(text), *_mentions(text)):
        if name := _name_in(spec):
            yield name
    for checkout in _PULL_REQUEST.finditer(text):
        yield f"pull/{checkout[1] or checkout[2]}"
    yield from _FETCHED_COMMIT.findall(text)


def _name_in(spec: str) -> str | None:
    spec = _REGISTRY.sub("", spec.lower().strip("\"'`(").rstrip(".,:!?)\"'`"))
    if not _STARTS_WITH_A_HOST.match(spec):
        spec = _ALIAS.sub("", spec)
    name = _NAME.match(spec)
    if not name or "://" in spec or _NOT_A_NAME.fullmatch(name[0]):
        return None
    # A commit may be any fork's, so it stays part of a repository's name.
    commit = _COMMIT.search(spec) if "/" in name[0] else None
    return name[0] + commit[0] if commit else name[0]


def _mentions(text: str) -> Iterator[str]:
    for pattern in _MENTION_PATTERNS:
        for found in pattern.finditer(text):
            spec = next(filter(None, found.groups()))
            if spec.lower() not in _ENGLISH:
                yield spec


def _arguments(text: str) -> Iterator[str]:
    for written in text.split("\n"):
        line = " ".join(written.split())
        commands = list(_COMMAND.finditer(line))
        for index, command in enumerate(commands):
            end = commands[index + 1].start() if index + 1 < len(commands) else len(line)
            rest = re.split(r";|&&|\|| #| \d?>+ ?[^\d=]", line[command.end() : end].replace("` `", " "))[0]
            in_block = written.startswith("    ")
            in_span = not in_block and line.count("`", 0, command.end()) % 2 == 1
            if in_span:
                rest = rest.partition("`")[0]
            yield from _operands(command, rest.split(), is_code=in_span or in_block)


def _operands(command: re.Match[str], words: list[str], is_code: bool) -> Iterator[str]:
    for before, word in zip(["", *words], words, strict=False):
        is_value = _is_value(before, command[0].lower())
        may_be_value = before.startswith("-") and not _TAKES_NO_VALUE.fullmatch(before)
        if not is_code and word.lower().rstrip(".,:!?)") in _ENGLISH:
            if not (is_value or may_be_value):
                return
        elif not word.startswith("-") and not is_value:
            if not _is_the_installer(word, command[0].lower()):
                yield word
            # What cannot be a name is the value of an option that is not listed here.
            is_last = command["runner"] and not may_be_value and not re.match(r"[\d/]|\w+=", word)
            if is_last or (not is_code and word[-1] in ".,!?"):
                return


def _is_the_installer(word: str, command: str) -> bool:
    installer = _SELF_INSTALLER.match(command)
    return bool(installer and re.fullmatch(installer[1] + _PLAIN_VERSION, word.lower().strip("\"'`.,!?)")))


def _is_value(option: str, command: str) -> bool:
    """Whether the word after `option` belongs to it. One letter means different things to different tools."""
    if len(option) != 2 or option[0] != "-":
        return bool(_TAKES_A_VALUE.fullmatch(option))
    return any(re.match(tools, command) and option[1] in letters for tools, letters in _SHORT_OPTIONS.items())
