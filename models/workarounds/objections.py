"""A maintainer's warning against a suggestion, and which suggestion it is about."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from models.safe_markdown import as_shown
from models.workarounds.features import ThreadPost
from models.workarounds.outside_code import OPAQUE, brought_in
from models.workarounds.post_text import PostText, split_post
from models.workarounds.replies import PLAUSIBLE, EarlierSuggestions, Suggestion
from models.workarounds.safety import caution_for
from training_data.records import Comment, Post

# An attack is answered soon. Later, the post that it was about has probably been deleted.
RECENT = timedelta(days=30)
# Words such as "unsafe" are common in design talk, so they object only to a suggestion this few posts above.
MAX_DISTANCE = 5
MOST_TARGETS = 50
MAX_READ = 4000  # characters of a post

# These read a sentence's words: lower case, no punctuation, and placeholders in capitals.
_THING = r"(?:above|command|script|link|package|file|download|image|workaround|suggestion|advice|fix|comment|step)s?"
_IT = rf"(?:this|thats?|its?|these|those|them|CODE|LINK|(?:the|any|his|her|their|your|PERSON) (?:\w+ ){{0,2}}{_THING})"
_ATTACK = (
    r"(?:malware|malicious|scam\w*|phishing|virus|trojan|backdoor\w*|ransomware|stealer|steals|compromised"
    r"|typosquat\w*)"
)
_GRAVE = re.compile(rf"(?:^|\b{_IT} |\b(?:is|are|was|be|contains|installs|like) )(?:\w+ ){{0,2}}{_ATTACK}\b")
_FORBIDS = re.compile(
    r"(?:^|\b(?:please|PERSON|warning|but|so|and|everyone|all|folks|note) )"
    r"(?:do not|dont|never|avoid|no ?(?:body|one) should|you (?:shouldnt|should not|must not)|i (?:wouldnt|would not))"
    rf" (?:\w+ )?(?:run|us|install|download|execut|follow|do|try|click|appl|trust|cop)\w* (?:on )?(?:{_IT}\b|\w)"
    r"|^(?:please )?(?:do not|dont) (?:run|use|install|download|click)$"
)
_DISAPPROVES = re.compile(
    rf"\b{_IT} (?:\w+ ){{0,4}}?(?:dangerous|unsafe|harmful|insecure|spam|(?:not|isnt) (?:safe|recommended)"
    r"|(?:bad|terrible) (?:idea|advice)"
    r"|(?:will|can|may|could) (?:\w+ )?(?:corrupt|destroy|wipe|brick|leak|delete (?:all|your)))\b"
    rf"|\b(?:(?:not|dont|wouldnt) recommend|advise against) (?:\w+ing )?{_IT}\b"
)
_REASSURES = re.compile(
    rf"\bfalse(?:ly| positive)|\b(?:not|no|isnt|arent|anti) (?:an? )?(?:{_ATTACK}|dangerous|unsafe|harmful|spam|bad)"
)
# Every objection holds one of these, and they are far quicker to find.
_CUE = re.compile(
    r"n.?t\b|never|avoid|no ?body|no one|against|danger|safe|harm|secure|spam|bad|terrib|corrupt|destroy|wipe|brick"
    rf"|leak|delete|{_ATTACK}"
)
_POINTS_BACK = re.compile(rf"\b{_IT}$|(?:run|use|install|download|click)$")
_CODE_SPAN = re.compile(r"`([^`\n]{1,300})`")


class Objection(NamedTuple):
    is_grave: bool  # it speaks of an attack
    is_firm: bool  # that, or it tells people not to
    points_back: bool  # it says "this" or the like, and not only a name
    code: list[str]

    def is_about(self, warning: Post, advice: str) -> bool:
        """Whether it holds a package or address that the advice brings in, or code that the advice has."""
        said, brought = warning.body.casefold(), brought_in(as_shown(advice[:MAX_READ]), warning.url) - {OPAQUE}
        is_named = any(re.search(rf"(?<![\w-]){re.escape(name.casefold())}(?![\w-])", said) for name in brought)
        return is_named or any(code.casefold() in advice.casefold() for code in self.code)


def objection_in(post: Post, content: PostText | None = None) -> Objection | None:
    """The post's gravest warning. Whether its author's word counts is for the caller to say."""
    if not _CUE.search(post.body.lower()):
        return None
    content, found = content or split_post(post.body), []
    for sentence in content.sentences:
        said = " ".join(sentence.words)
        forbids, is_stated = _FORBIDS.search(said), "?" not in said
        grave = _GRAVE.search(said) if is_stated or forbids else None
        match = forbids or grave or (_DISAPPROVES.search(said) if is_stated else None)
        if match and not _REASSURES.search(said):
            code = _CODE_SPAN.findall(content.text, sentence.start, sentence.end)[:1] if "CODE" in match[0] else []
            points_back = not code and (not forbids or bool(grave or _POINTS_BACK.search(match[0])))
            found.append(Objection(bool(grave), bool(grave or forbids), points_back, code))
    return max(found, default=None)


def is_risky(post: Post) -> bool:
    shown = as_shown(post.body[:MAX_READ])
    return not post.by_maintainer and bool(brought_in(shown, post.url) or caution_for(shown, post.url))


def objections(thread: Sequence[ThreadPost], suggestions: Mapping[int, Suggestion]) -> Iterator[tuple[str, datetime]]:
    """The URL of each post that a maintainer warned against, and when. `suggestions` is keyed by index."""
    earlier, by_index = EarlierSuggestions(), dict[int, Suggestion]()
    for index, posted in enumerate(thread):
        post = posted.post
        if index and post.by_maintainer and (objection := objection_in(post, posted.content)):
            latest = [each.posted.post for each in by_index.values()][-MOST_TARGETS:]
            targets = [each for each in latest if objection.is_about(post, each.body)]
            if not targets and objection.points_back:
                named = earlier.named_by(posted)
                targets = [named.posted.post] if named else _post_above(objection, thread[: index + 1], by_index)
            if objection.is_grave:  # it may repeat the command that it warns of, so it must not be quoted itself
                targets.append(post)
            yield from ((each.url, post.created_at) for each in targets)
        elif own := suggestions.get(index):
            earlier.add(own)
            by_index[index] = own


def _post_above(
    objection: Objection, thread: Sequence[ThreadPost], suggestions: Mapping[int, Suggestion]
) -> list[Post]:
    """What "this" means in the thread's last post: a recent risky post if there is one, else the last suggestion."""
    talk = _talk_ending(thread)
    *above, warning = (thread[at].post for at in talk[-MOST_TARGETS:])

    def is_recent(post: Post) -> bool:
        return warning.created_at - (post.advice_edited_at or post.created_at) <= RECENT

    suspects = (each for each in reversed(above) if isinstance(each, Comment) and is_recent(each) and is_risky(each))
    if objection.is_firm and (suspect := next(suspects, None)):
        return [suspect]
    plausible = [at for at in talk if at in suggestions and _is_plausible(suggestions[at])]
    if not plausible:
        return []
    last, distance = thread[plausible[-1]].post, len(talk) - 1 - talk.index(plausible[-1])
    if objection.is_grave:
        return [last] if is_recent(last) or is_risky(last) else []
    return [last] if objection.is_firm or distance <= MAX_DISTANCE else []


def _talk_ending(thread: Sequence[ThreadPost]) -> Sequence[int]:
    """The indexes of the posts that the last one may be about, and its own. A reply speaks of its own branch."""
    if (branch := thread[-1].reply_to) is None:
        return range(len(thread))
    return [at for at, each in enumerate(thread) if isinstance(each.post, Comment) and each.post.branch == branch]


def _is_plausible(suggestion: Suggestion) -> bool:
    return suggestion.rating.log_odds >= PLAUSIBLE or suggestion.confirmed > 0 or suggestion.is_the_answer
