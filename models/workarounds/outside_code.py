"""What a quote would have its reader fetch or run from outside the project, and whether others have named it."""

import re
from itertools import islice

from models.safe_markdown import plain_characters
from models.workarounds.addresses import addresses_in, project_of
from models.workarounds.opaque_commands import Opaque, fetches_only_own_files, joined, opaque_kinds
from models.workarounds.packages import packages_in

# Stands for whatever a command hides or sends away. Nobody can have named it.
OPAQUE = "<opaque>"

# Packages are looked for near each use of the name, so that a long post costs little.
NEARBY = 300
MOST_USES = 50

_STARTS, _ENDS = r"(?<![\w.@/-])", r"(?![\w-]|\.\w)"
# How a log shows that {name} is in use.
_USES = [
    r"(?:(?:site|dist)-packages|node_modules|gems|cellar|pkg/mod|vendor|lazy|plugged)[/\\]{name}(?:[/\\@]|\.py|-\d)",
    r"{starts}{name}(?:==|@[v^~]?| v| \(v?|-| {{2,}})\d+\.\d",
    r"(?:\bimage|\bpulling(?: from)?|\bcollecting|already satisfied|\baction repository)[ :=\"']+"
    r"(?:docker\.io/)?(?:library/)?{name}{ends}",
]


def brought_in(shown: str, issue_url: str) -> frozenset[str]:
    """The names of the packages, images and addresses in `as_shown` text that are not the project's own."""
    found = _outside_names(shown, issue_url)
    kinds = opaque_kinds(shown)
    if kinds and not (kinds == [Opaque.RUNS_A_DOWNLOAD] and fetches_only_own_files(shown, issue_url)):
        found.add(OPAQUE)
    return frozenset(found)


def names(text: str, name: str) -> bool:
    """Whether `text` speaks of that very thing. The word "output" does not name a package called output."""
    text = plain_characters(text)
    if name == OPAQUE:
        return False
    if _is_address(name):
        return _has_address(text, name)
    spelling = _spelling(name)
    token = rf"`{spelling}`" if name.isalpha() else rf"{_STARTS}{spelling}{_ENDS}(?!/)"
    if re.search(token, text, re.IGNORECASE):
        return True
    return any(name in _outside_names(each, "") for each in _near(text, name))


def shows_in_use(log: str, name: str) -> bool:
    if name == OPAQUE:
        return False
    if _is_address(name) and _has_address(log, name):
        return True
    uses = "|".join(_USES).format(name=_spelling(name), starts=_STARTS, ends=_ENDS)
    return bool(re.search(uses, log, re.IGNORECASE))


def search_words(name: str) -> str:
    """Words that every post which mentions `name` has."""
    return "" if name == OPAQUE else " ".join(re.findall(r"\w+", name))


def _outside_names(text: str, issue_url: str) -> set[str]:
    text = joined(text)
    _, owner, repository = project_of(issue_url)
    found = {each.name(issue_url) for each in addresses_in(text) if not (each.is_local or each.is_own(issue_url))}
    own = {repository, f"{owner}/{repository}", f"@{owner}/{repository}"}
    for package in packages_in(text):
        # A Go module or an image may be spelt as an address, and then has an address's name.
        if _is_address(package) and "/" in package:
            found |= {each.name(issue_url) for each in addresses_in(f"https://{package}") if not each.is_own(issue_url)}
        elif package not in own:
            found.add(package)
    return found


def _is_address(name: str) -> bool:
    return "." in name.partition("/")[0]


def _has_address(text: str, name: str) -> bool:
    """A host alone may also be a package with a dot in its name, so it counts as a whole token too."""
    if "/" not in name and re.search(rf"{_STARTS}{re.escape(name)}{_ENDS}", text, re.IGNORECASE):
        return True
    return any(
        name in (address.name(""), address.whole) for each in _near(text, name) for address in addresses_in(each)
    )


def _near(text: str, name: str) -> list[str]:
    word = name.rpartition("/")[2]
    uses = islice(re.finditer(re.escape(word), text, re.IGNORECASE), MOST_USES)
    return [text[max(0, use.start() - NEARBY) : use.end() + NEARBY] for use in uses]


def _spelling(name: str) -> str:
    """Python spells a package with hyphens and its folder with underscores."""
    return "[-_]".join(map(re.escape, re.split("[-_]", name)))
