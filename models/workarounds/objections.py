"""A maintainer's warning against a suggestion, and which suggestion it is about."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from models.workarounds.features import ThreadPost
from models.workarounds.post_text import PostText, split_post
from models.workarounds.replies import PLAUSIBLE, Addresses, Suggestion
from training_data.records import Post

# Words such as "unsafe" are common in design talk, so they object only to a suggestion this few posts above.
MAX_DISTANCE = 5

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
    rf" (?:\w+ )?(?:run|us|install|download|execut|follow|do|try|click|open|appl|trust|cop|past)\w* (?:on )?{_IT}\b"
    r"|^(?:please )?(?:do not|dont) (?:run|use|install|download|click)$"
)
_DISAPPROVES = re.compile(
    rf"\b{_IT} (?:\w+ ){{0,4}}?(?:dangerous|unsafe|harmful|insecure|spam|(?:not|isnt) (?:safe|recommended)"
    r"|(?:bad|terrible) (?:idea|advice)"
    r"|(?:will|can|may|could) (?:\w+ )?(?:corrupt|destroy|wipe|brick|leak|delete (?:all|your)))\b"
    rf"|\b(?:(?:not|dont|wouldnt) recommend|advise against) (?:\w+ing )?{_IT}\b"
)
_REASSURES = re.compile(
    rf"\?|\bfalse(?:ly| positive)|\b(?:not|no|isnt|arent|anti) (?:an? )?(?:{_ATTACK}|dangerous|unsafe|harmful|spam|bad)"
)
# Every objection holds one of these, and they are far quicker to find.
_CUE = re.compile(
    r"n.?t\b|never|avoid|no ?body|no one|against|danger|safe|harm|secure|spam|bad|terrib|corrupt|destroy|wipe|brick"
    rf"|leak|delete|{_ATTACK}"
)
_CODE_SPAN = re.compile(r"`([^`\n]{1,300})`")


class Objection(NamedTuple):
    is_grave: bool  # it speaks of an attack
    is_firm: bool  # that, or it tells people not to
    code: list[str]  # what it names, if that is all it is about


def objection_in(post: Post, content: PostText | None = None) -> Objection | None:
    """Whoever wrote it."""
    if not _CUE.search(post.body.lower()):
        return None
    content, found = content or split_post(post.body), []
    for sentence in content.sentences:
        said = " ".join(sentence.words)
        grave, forbids = _GRAVE.search(said), _FORBIDS.search(said)
        if (match := grave or forbids or _DISAPPROVES.search(said)) and not _REASSURES.search(said):
            code = _CODE_SPAN.findall(content.text, sentence.start, sentence.end) if "CODE" in match[0] else []
            found.append(Objection(bool(grave), bool(grave or forbids), code[:1]))
    return max(found, default=None)


def objections(thread: Sequence[ThreadPost], suggestions: Mapping[int, Suggestion]) -> Iterator[tuple[str, datetime]]:
    """The URL of each suggestion that a maintainer warned against, and when. `suggestions` is keyed by index."""
    addresses, earlier, latest = Addresses(), list[Suggestion](), None
    for index, posted in enumerate(thread):
        objection = objection_in(posted.post, posted.content) if posted.post.by_maintainer and index else None
        if objection:
            if objection.code:
                targets = [each for each in earlier if objection.code[0] in each.posted.post.body]
            elif named := addresses.named_by(posted):
                targets = [named]
            else:
                is_near = latest is not None and (objection.is_firm or index - latest <= MAX_DISTANCE)
                targets = [suggestions[latest]] if latest is not None and is_near else []
            # A grave warning repeats the command that it warns of, so it must not be quoted itself.
            posts = [each.posted.post for each in targets] + [posted.post] * objection.is_grave
            yield from ((post.url, posted.post.created_at) for post in posts)
        elif own := suggestions.get(index):
            addresses.add(own)
            earlier.append(own)
            latest = index if own.rating.log_odds >= PLAUSIBLE or own.confirmed else latest
