"""The pull request and version that a thread's comments say fixed it."""

import re
from collections.abc import Iterator

from models.verdict import Fix
from models.version_numbers import VERSION, is_product
from training_data.prose import sentences
from training_data.records import Comment, Issue
from training_data.standing import is_a_stranger

_MAY_STATE_A_FIX = re.compile(r"fix|solve|address|implemented|closed|releas|shipped|reopen|revert|still|\bhelp")
_FIXED = (
    r"\b(?:fixed|resolved|solved|addressed|implemented|closed)(?: (?:now|already|this|it|(?:on|in) (?:master|main)))?"
)
_VERSION = rf"(?P<version>{VERSION})(?![\w-]|\.\w)"
_PULL_REQUEST = r"(?:(?:the )?(?:PR|pull request|pull) ){0,2}#(?P<number>\d{1,9})\b"
_FIXING_PULL_REQUEST = (
    re.compile(rf"{_FIXED} (?:by|in|via|with|through):? {_PULL_REQUEST}", re.IGNORECASE),
    re.compile(rf"{_PULL_REQUEST} (?:has )?(?:fixe[sd]|resolve[sd]) (?:this|it|the (?:issue|bug|problem))\b", re.I),
)
_NAMED_VERSION = rf"(?:(?P<product>[\w-]+(?: [\w-]+){{0,2}}?) )??{_VERSION}"
_THE_FIX = r"\b(?:the|this|that|a) (?:bug ?)?fix(?:es)?"
_FIXING_VERSION = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # Fixed by #4, released in 1.2
        rf"{_FIXED}(?: (?:by|in|via|with) {_PULL_REQUEST},?(?: and)?(?: (?:released|shipped|included))?)?"
        rf" (?:in|as of|since|with|starting (?:with|from|in)) {_NAMED_VERSION}",
        # The fix went into 1.2
        rf"(?:\bfix(?:es)? (?:\w+ ){{0,2}}|^(?:(?:this|it) (?:is|was|has been) )?(?:now )?(?=released|shipped))"
        rf"(?:released|shipped|available|included|landed|went|is|out) (?:in|into|with|as|since) {_NAMED_VERSION}",
        # Released 1.2 with the fix
        rf"(?:^|\b(?:released?|published|tagged) ){_NAMED_VERSION},? "
        rf"(?:(?:is|was|has|been|now|just|out|released),? ){{0,4}}(?:with|contains|includes|has|ships) {_THE_FIX}\b"
        r"(?! for (?!this|it|that))",
        # 1.2 fixes this
        rf"(?:^|\b(?:upgrad|updat)\w+ to ){_NAMED_VERSION} (?:has )?(?:fixe[sd]|(?:re)?solve[sd])"
        r" (?:this|it|the (?:issue|bug|problem))\b",
    )
)
_ANY_VERSION = re.compile(rf"(?:\b(?P<word>[a-z][\w+-]{{0,40}}) )?(?<![\w.]){VERSION}", re.IGNORECASE)
_NAMES_NOTHING = re.compile(
    r"the|a|i|we|just|in|on|of|to|with|since|from|and|latest|new|current|stable|version|released?|update"
)
_PROMISE = re.compile(
    r"\b(?:should|shall|will|to be|going to|upcoming|forthcoming|next|soon|unreleased|planned|once|when|yet|wait)\b"
    r"|'ll\b",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(r"\bupstream\b|\btheir\b", re.IGNORECASE)
_OF_PRODUCT = re.compile(r"(?: release| version)? of (?:the )?([\w-]+)")
_DOUBT = re.compile(
    r"\b(?:not|nothing|never|if|whether|once|when|until|unless|will|would|could|might|may|maybe|perhaps|possibly|probably|likely"
    r"|partial\w*|partly|mostly|supposed\w*|thought|think|guess|suspect|hope\w*|similar|another|other|which|can be)\b"
    r"|n't\b|'ll\b|#\d",
    re.IGNORECASE,
)
_RESERVATION = re.compile(r"\?|\b(?:but|however|still|though|although|except)\b", re.IGNORECASE)
_STILL_BROKEN = re.compile(
    r"(?:\bnot|n't) (?:\w+ )?(?:fix(?:ed)?|(?:re)?solved?)\b|\breopen(?:ing|ed)\b|\breverted\b"
    r"|(?<!you )\bstill (?:happen|occur|fail|crash|broken|present|there|reproduc|see|get)",
    re.IGNORECASE,
)
# In a comment that puts the fault in something else, a bare version is likely to be that thing's.
_BLAMED = re.compile(
    r"\b(?:(?:bug|issue|problem|regression|fault|limitation) (?:in|of|with)|caused by|up(?:grade|date)(?! to| and))"
    r" (?!our\b)(?:(?:the|your|my) )?([a-z][\w+-]*)",
    re.IGNORECASE,
)
_OTHER_TRACKER = re.compile(r"(?<![\w./-])[\w.-]{1,100}/([\w.-]{1,100})#\d|/([\w.-]{1,100})/(?:issues|pull)/\d")


def stated_fix(issue: Issue) -> Fix | None:
    """The last statement wins, because an earlier fix may have failed."""
    pull_request = version = named_in = None
    for comment, sentence in _statements(issue):
        if _STILL_BROKEN.search(sentence) and (comment.by_maintainer or comment.author == issue.author):
            pull_request = version = None
        for pattern in _FIXING_PULL_REQUEST:
            if (found := _plainly(pattern, sentence)) and int(found["number"]) != issue.number:
                pull_request = int(found["number"])
        if named := _fixing_version(sentence, comment, issue):
            version, named_in = named, comment
        elif version and comment is named_in and version in sentence and _PROMISE.search(sentence):
            version = None
    # A pull request that closed the issue afterwards is not in that version.
    was_closed_later = named_in and issue.closed_at and named_in.created_at < issue.closed_at
    if was_closed_later and issue.closing_pull_request and issue.closing_pull_request != pull_request:
        version = None
    return Fix(pull_request=pull_request, version=version) if pull_request or version else None


def _statements(issue: Issue) -> Iterator[tuple[Comment, str]]:
    for comment in issue.comments:
        if not (comment.hidden or is_a_stranger(comment, issue)) and _MAY_STATE_A_FIX.search(comment.body.lower()):
            yield from ((comment, sentence) for sentence in sentences(comment.body, issue.url))


def _plainly(pattern: re.Pattern[str], sentence: str) -> re.Match[str] | None:
    """The pattern's match, unless a doubt comes before it or a reservation after it."""
    found = pattern.search(sentence)
    if not found or _DOUBT.search(sentence, 0, found.start()) or _RESERVATION.search(sentence, found.end()):
        return None
    return found


def _fixing_version(sentence: str, comment: Comment, issue: Issue) -> str | None:
    found = next(filter(None, (_plainly(pattern, sentence) for pattern in _FIXING_VERSION)), None)
    if not found or _PROMISE.search(sentence) or _ELSEWHERE.search(sentence):
        return None
    # With "fixed in 1.4.2 and 2.0.1", no one version parts the broken from the fixed.
    if _ANY_VERSION.search(sentence, found.end()):
        return None
    # "Fixed in Python 3.12" names no version of this project, nor does "broken by glibc 2.25, and fixed in 2.26".
    names = [found["product"], *(each["word"] for each in _ANY_VERSION.finditer(sentence, 0, found.start()))]
    names = [name for name in names if name]
    if owner := _OF_PRODUCT.match(sentence, found.end()):
        names.append(owner[1])
    if not any(is_product(word, issue.url) for name in names for word in (name, *name.split())):
        if comment.author == issue.author and not comment.by_maintainer:
            return None  # reporters also mend things by upgrading something else
        names += _BLAMED.findall(comment.body) + ["".join(each) for each in _OTHER_TRACKER.findall(comment.body)]
    return found["version"] if all(_is_this_product(name, issue) for name in names) else None


def _is_this_product(name: str, issue: Issue) -> bool:
    words = [word for word in name.lower().split() if not _NAMES_NOTHING.fullmatch(word)]
    return not words or is_product(" ".join(words), issue.url)
