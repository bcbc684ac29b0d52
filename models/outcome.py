"""How an issue ended, and what fixed it."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from models.verdict import Fix, Outcome
from models.version_numbers import VERSION, is_product, most_exact, version_in_title
from training_data.marks import Mark, find_marks
from training_data.people import is_bot
from training_data.prose import sentences
from training_data.records import Comment, Issue
from training_data.standing import CLOSING_WINDOW, has_duplicate_status, is_a_stranger

_STALE_LABEL = re.compile(r"(?<!not )(?<!never )(?<!no )\b(?:stale|rotten|inactive|abandoned|no (?:issue )?activity)$")
_DECLINED_LABEL = re.compile(
    r"\b(?:won'?t ?(?:fix|do|implement)|will not fix|not planned|invalid|not a ?bug|by design|as (?:designed|intended)"
    r"|out of scope|declined|rejected|works ?for ?me|can(?:no|')?t repro(?:duce)?|not reproducible)$"
)
_BOT_INACTIVITY = re.compile(
    r"\b(?:stale|rotten|stalled|inactiv|(?:no|any|recent) (?:\w+ )?(?:activity|response))", re.I
)
_CLOSED_FOR_INACTIVITY = re.compile(
    r"\bclos(?:e|ed|ing)\b[^.\n]{0,40}\b(?:stale|inactiv|(?:no|lack of) (?:\w+ )?(?:activity|response|reply|feedback))",
    re.IGNORECASE,
)
# Stale bots warn, wait, and often close without another word.
_STALE_BOT_PATIENCE = timedelta(days=60)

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


def outcome_of(issue: Issue, marks: Sequence[Mark] | None = None) -> Outcome:
    """`marks` saves finding the thread's marks again."""
    if issue.is_open:
        return "open"
    if has_duplicate_status(issue) or _closed_on_a_mark(issue, find_marks(issue) if marks is None else marks):
        return "duplicate"
    labels = [" ".join(re.findall(r"[a-z']+", label.lower().replace("’", "'"))) for label in issue.labels]
    if any(map(_DECLINED_LABEL.search, labels)):
        return "not_planned"
    # GitHub calls every closing "completed" unless told otherwise, and older stale bots never told it.
    if _closed_for_inactivity(issue) or (any(map(_STALE_LABEL.search, labels)) and not _stated_fix(issue)):
        return "stale"
    return "not_planned" if issue.state_reason == "not_planned" else "completed"


def fix_of(issue: Issue) -> Fix | None:
    """The pull request and version that fixed a completed issue. It has no version if the sources disagree."""
    if issue.is_open:
        return None
    stated = _stated_fix(issue) or Fix()
    # An open milestone is only a plan, and one closed before the report can't hold its fix.
    was_reached = issue.milestone_closed_at and issue.milestone_closed_at > issue.created_at
    titles = (issue.release, issue.milestone if was_reached else None)
    versions = [*(version_in_title(title, issue.url) for title in titles if title), stated.version]
    fix = Fix(
        pull_request=issue.closing_pull_request or stated.pull_request,
        version=most_exact([version for version in versions if version]),
    )
    return fix if fix != Fix() and outcome_of(issue) == "completed" else None


def _closed_on_a_mark(issue: Issue, marks: Sequence[Mark]) -> bool:
    """A mark long before the closing, or beside a fix, is not why the issue was closed."""
    assert issue.closed_at
    last_word = issue.comments[-1].created_at if issue.comments else issue.created_at
    recent = min(issue.closed_at - CLOSING_WINDOW, last_word)
    return any(mark.duplicate == issue.number and mark.at >= recent for mark in marks) and not _stated_fix(issue)


def _closed_for_inactivity(issue: Issue) -> bool:
    assert issue.closed_at
    for comment in reversed(issue.comments):
        waited = issue.closed_at - comment.created_at
        if waited < -timedelta(minutes=5):
            continue
        if not is_bot(comment):
            may_say_so = waited <= CLOSING_WINDOW and bool(_CLOSED_FOR_INACTIVITY.search(comment.body))
            return may_say_so and any(map(_CLOSED_FOR_INACTIVITY.search, sentences(comment.body, issue.url)))
        if _BOT_INACTIVITY.search(comment.body) and waited <= _STALE_BOT_PATIENCE:
            return True
    return False


def _stated_fix(issue: Issue) -> Fix | None:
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
    if named_in and issue.closing_pull_request and issue.closed_at and named_in.created_at < issue.closed_at:
        version = version if pull_request == issue.closing_pull_request else None
    return Fix(pull_request=pull_request, version=version) if pull_request or version else None


def _statements(issue: Issue) -> Iterator[tuple[Comment, str]]:
    for comment in issue.comments:
        if not (comment.hidden or is_a_stranger(comment, issue)) and _MAY_STATE_A_FIX.search(comment.body.lower()):
            yield from ((comment, sentence) for sentence in sentences(comment.body, issue.url))


def _plainly(pattern: re.Pattern[str], sentence: str) -> re.Match[str] | None:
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
    if owner := _OF_PRODUCT.match(sentence, found.end()):
        names.append(owner[1])
    if not any(is_product(word, issue.url) for name in names for word in (name or "", *(name or "").split())):
        if comment.author == issue.author and not comment.by_maintainer:
            return None  # reporters also mend things by upgrading something else
        names += _BLAMED.findall(comment.body) + ["".join(each) for each in _OTHER_TRACKER.findall(comment.body)]
    return found["version"] if all(_is_this_product(name or "", issue) for name in names) else None


def _is_this_product(name: str, issue: Issue) -> bool:
    words = [word for word in name.lower().split() if not _NAMES_NOTHING.fullmatch(word)]
    return not words or is_product(" ".join(words), issue.url)
