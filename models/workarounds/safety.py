"""Which posts are never quoted, and which quotes get a caution."""

import re
from urllib.parse import unquote

from models.workarounds.addresses import LOCKERS_AND_SHORTENERS
from models.workarounds.opaque_commands import Opaque, as_typed, opaque_kinds
from training_data.links import repository_address
from training_data.records import Comment, Post

# A post is downvoted when one vote in three, or more, is against it.
UPVOTES_PER_DOWNVOTE = 2

_URL = re.compile(r"(?:https?://|ftp://|\bwww\.|(?<=\]\()//|(?<=href=[\"'])//)[^\s<>\"'`)\]|]+", re.IGNORECASE)
_PROGRAM_OR_ARCHIVE = re.compile(
    r"[/=][^/=]*\.(?:exe|msi|msix|appx|dll|scr|bat|cmd|vbs|hta|lnk|dmg|pkg|apk|deb|rpm|appimage|run|bin|so|dylib|jar"
    r"|whl|vsix|iso|img|zip|rar|7z|tar|tgz|gz|bz2|xz|zst|cab)(?:[?#&]|[/.,;:!*_]*$)|/releases/(?:latest/)?download/"
)
_OPAQUE_HOST = re.compile(rf"(?:[\w-]+\.)*(?:{LOCKERS_AND_SHORTENERS})(?:[:/]|$)")
_SCHEME = re.compile(r"^(?:\w+:)?//")

_ARGUMENTS = r"[^\n|;&]{0,200}?"
_RISKS = {
    "This deletes or overwrites data. Check what it touches, and back up first.": [
        r"(?<!--)\brm +(?:-\w*[rf]|--recursive|--force|\S*[*~/])|\bsudo +rm\b|\b(?:rmdir|rd|del) +/[sfq]\b",
        rf"\bremove-item\b|\bfind\b{_ARGUMENTS} -delete\b|\brsync\b{_ARGUMENTS} --delete",
        rf"\b(?:mkfs|wipefs|shred)\b|\bdd\b{_ARGUMENTS}\bof=|> ?/dev/(?:sd|nvme|vd)|\bformat [a-z]:",
        rf"\bgit +(?:reset{_ARGUMENTS}--hard|clean +-\w*[fx]|push{_ARGUMENTS} (?:--force|-f)\b|checkout (?:-- )?\.)",
        r"\b(?:drop +(?:table|database|schema)|truncate +table|dropdb|flushall|flushdb)\b",
        r"\bdelete +from +\w+ ?(?:;|where)",
        r"\b(?:kubectl|oc|helm|minikube|kind|kops|kubeadm|k3d|eksctl|terraform|tofu|pulumi|vagrant|gcloud|gsutil|aws|az"
        r"|docker|docker-compose|podman|crictl|etcdctl|zfs|zpool|wsl)(?: +[\w=./-]+){0,4}? +(?:--(?!rm\b))?"
        r"(?:delete|del|destroy|prune|purge|reset|uninstall|unregister|rmi?|down +(?:-v|--volumes))(?![\w=])",
        r"\biptables +(?:-t \w+ +)?(?:-f|--flush)\b",
    ],
    "This switches off a security check. Undo it when you can.": [
        r"\bchmod +(?:-r +)?0?777\b|\bsetenforce +0|\bselinux=(?:disabled|permissive)|\bufw +disable",
        r"--insecure\b|--no-check-certificate|\bcurl +-\w*k\b|\bverify ?= ?false|\bsslverify[ =]+\"?false",
        r"\bstrict-ssl[ =]+false|node_tls_reject_unauthorized=[\"']?0|insecure_?skip_?(?:tls_?)?verify\W+true",
    ],
}
_OPAQUE_CAUTIONS = {
    Opaque.RUNS_A_DOWNLOAD: "This runs a script straight from the internet. Read the script first.",
    Opaque.RUNS_HIDDEN_TEXT: "This runs text that is encoded or disguised. Work out what it says first.",
    Opaque.RUNS_ITS_INPUT: "This runs another command's output as a script. Read that output first.",
    Opaque.SENDS_DATA: "This sends data from your machine, or opens it to another. Check what goes where.",
}
_DOWNLOAD_CAUTION = "This links to a download. Check where it comes from before you open it."


def is_hidden(post: Post) -> bool:
    return isinstance(post, Comment) and post.hidden


def is_a_patch(post: Post) -> bool:
    """A change to the project's own source is a proposal for its maintainers."""
    return "diff --git " in post.body or "\n+++ b/" in post.body


def is_downvoted(post: Post) -> bool:
    return post.downvotes > 0 and post.upvotes <= UPVOTES_PER_DOWNVOTE * post.downvotes


def links_to_download(text: str, issue_url: str) -> bool:
    """Whether `text` links to a program or an archive that is not one of the repository's own releases."""
    # Only releases: anyone can put a file under a repository's address, as an attachment or a fork's commit.
    releases = _address(repository_address(issue_url)) + "/releases/"
    return any(
        _OPAQUE_HOST.match(address) or _PROGRAM_OR_ARCHIVE.search(address)
        for address in map(_address, _URL.findall(text))
        if not address.startswith(releases) or "/.." in address
    )


def caution_for(shown: str, issue_url: str) -> str | None:
    commands = as_typed(shown).lower()
    cautions = [_OPAQUE_CAUTIONS[kind] for kind in opaque_kinds(shown)]
    cautions += [caution for caution, patterns in _RISKS.items() if any(re.search(each, commands) for each in patterns)]
    if links_to_download(shown, issue_url):
        cautions.append(_DOWNLOAD_CAUTION)
    return " ".join(cautions) or None


def _address(url: str) -> str:
    return _SCHEME.sub("", unquote(url).lower())
