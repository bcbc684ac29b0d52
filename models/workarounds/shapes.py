"""Sentence patterns of advice, and of remarks that resemble advice. The model learns a weight for each.

They read a sentence as `post_text.words_of` gives it: lower case, no punctuation, and placeholders in capitals.
"""

import re
from collections.abc import Iterator

_ACTING = r"(?!(?:no|some|any|every)thing|during|being|string|warning|seeing|getting|having|looking|fixing)[a-z]{2,}ing"
_ACT = (
    r"(?:use|set|add|run|remove|delete|disable|enable|change|replace|switch|pass|(?:re|un)?install|restart|clear|put"
    r"|edit|specify|define|export|rename|increase|turn|unset|wrap|call|(?:up|down)grade|update|pin|write|declare|cast"
    r"|build|download|do|move|make sure)"
)
_CURED = (
    r"(?:fixe[sd]|solve[sd]|resolve[sd]|cure[sd]|avoids|helps|helped|works|worked|did the trick|does the trick|allows"
    r"|lets|prevents|stops|gets rid|(?:seems?|appears?) to (?:have )?(?:fix|solve|work|help)\w*|(?:go|goes|went) away"
    r"|disappear\w*|is gone|succeeds|(?:makes?|made|gets|got) (?:\w+ ){1,4}(?:work|compile|build|run|pass|start)\w*)"
)
_WORKAROUND = r"(?:work ?arounds?|(?:temporary|temp|quick) (?:fix|solution))"
_MEANS = rf"(?:to|just|simply|CODE|{_ACTING})"
_NOT = r"(?:not|doesnt|didnt|dont|wont|never|neither|nothing|no)"
_LEAD_IN = r"(?:that|but|and|after|me|just|simply|however|case|edit|note|fwiw|so)"
_PROBLEM = r"(?:it|this|(?:the|this|my) (?:issue|problem|error))"
_MODAL = r"(?:can|could|need to|have to|should|want to)"
_FAILS = r"(?:fail|crash|hang|freez|break|stop|throw)\w*"
_BUILD = r"(?:VERSION|builds?|versions?|releases?|nightly|beta|binary|binaries|package|installer|image|edition)"
# Reports of what helped.
_CURES = {
    "doing it cures": rf"(?:^|\b{_LEAD_IN} ){_ACTING} .*\b{_CURED}\b",
    "did it and cured": rf"\b(?:i|we) (?:\w+ )?\w+ed .* (?:and|which) (?:\w+ ){{0,4}}{_CURED}\b",
    "cured by doing": rf"\b(?:(?:fix|avoid)(?:ed)?|(?:re)?solved?|around|work(?:ing)?) (?:\w+ ){{0,4}}by {_ACTING}",
    "managed to": rf"\b(?:able to|managed? to|finally|ended up|end up|got it) .*\b(?:by {_ACTING}|using|instead)\b",
    "cured if": rf"\b{_CURED} (?:\w+ ){{0,2}}(?:if|when|after|once) (?:i|you|we|one|{_ACTING})\b",
    "if done cured": rf"\b(?:if|when|after|once) (?:(?:i|you|we) (?:\w+ )?{_ACT}|{_ACTING})\b.* {_CURED}\b",
    "cures the problem": rf"(?:CODE|VERSION|which|this|that) {_CURED} {_PROBLEM}",
    "cured in my case": rf"\b(?:for me|for us|in (?:my|our) case) .*\b(?:{_CURED})$",
    "offers workaround": rf"\b(?:as a|as|heres? (?:is )?(?:a|my)|found a|my|our|current) (?:\w+ )?{_WORKAROUND}",
    "workaround is": rf"\b{_WORKAROUND} (?:\w+ ){{0,5}}(?:is|was|be) {_MEANS}|^(?:\w+ )?{_WORKAROUND}",
    "works around it": r"\b(?:work|get|got)(?:ed|ing|s)? ?around (?:\w+ ){0,3}(?:by|with|using|is|like)\b",
    "solution is": rf"\b(?:solution|fix|trick) (?:\w+ ){{0,3}}(?:is|was) {_MEANS}",
}
_UNTESTED_ADVICE = {
    "tells you to": rf"\b(?:you|youll|one) (?:\w+ ){{0,2}}(?:{_MODAL}|must) (?:\w+ )?{_ACT}\b",
    "commands": (
        rf"^(?:(?:just|please|or|then|so|instead|simply|now) )*(?!edit|update){_ACT} .*\b(?:CODE|VERSION|instead)"
    ),
    "suggests trying": rf"\b(?:try|suggest|recommend) (?:to )?(?:{_ACTING}|{_ACT}\b|CODE|VERSION)",
    "for the time being": rf"\b(?:for now|meantime|meanwhile|time being|until then)\b.*\b(?:{_ACT}|using)\b",
    "asks if tried": (
        rf"\b(?:(?:did|have|can|could|would) (?:you|u) (?:\w+ )?(?:try|tried|{_ACT}(?:e?d)?)|(?:what|how) about|why not"
        r"|what if you|does it (?:work|help|go away) (?:if|with|when))\b"
    ),
    "names a version": (
        r"\b(?:take|use|get|grab|try|install|need|(?:stay|stick) (?:on|with)|(?:back|\w+grade|update|switch|move) to)"
        r" (?:\w+ ){0,2}VERSION"
    ),
    "another build works": (
        rf"\b{_BUILD} (?:(?!{_NOT})\w+ ){{0,3}}"
        r"(?:fine|works|ok|unaffected|without (?:\w+ )?(?:problem|issue|error)s?)\b"
        rf"|\b(?:works|fine|no (?:such )?(?:problem|issue)s?) (?:with|in|on|using) (?:\w+ ){{0,3}}{_BUILD}\b"
    ),
    "had to": r"\b(?:i|we) (?:\w+ )?(?:had|needed|forgot) to \w+ \w",
}
_LOOK_ALIKES = {
    "no cure": rf"\b{_NOT} (?:\w+ ){{0,3}}(?:work|help|fix|solve|luck|effect|difference)",
    "would cure": r"\b(?:would|should|will|might|could|may) (?:\w+ ){0,2}(?:fix|solve|resolve|work|help|allow|avoid)\b",
    "wants workaround": (
        rf"\b(?:any|no|there a|without a|know of a|need a|for a|find a) (?:\w+ )?(?:{_WORKAROUND}|solution|fix|way)"
    ),
    "their workaround": rf"\b(?:the|that|your|this|above|suggested) {_WORKAROUND}(?! (?:\w+ ){{0,3}}(?:is|was) to)",
    "diagnosis": (
        r"\b(?:repro\w*|bisect\w*|debug\w*|tests?|testing|backtrace|logs?|minimal|confirm|see (?:if|what|whether))\b"
    ),
    "to find out": r"\b(?:to|and|then) (?:see|check|find|know|tell|show|post|paste|send|report|look)\b",
    "vague success": (
        r"\b(?:(?:no idea|not sure|dont know|no clue|cant say) (?:what|why|how|which)"
        r"|(?:fixed|resolved|by|on) its(?:elf)?|somehow|magically|for some reason)\b"
    ),
    "symptom": (
        rf"\b(?:i|we) (?:\w+ )?(?:get|got|getting|see|receive) .*\b(?:error|message|this)|\b(?:it|still) {_FAILS}"
    ),
    "contrast": r"\b(?:but|while|whereas|however)\b.*\b(?:fails?|not|doesnt|breaks|crash\w*|errors?|still)\b",
    "supposition": r"\b(?:would|will|might|we|our|ISSUE|pr|patch|commit)\b",
    "project's job": rf"\b(?:we|i) (?:\w+ )?(?:{_MODAL}|will|plan to|might)\b|^(?:ill|well|lets) ",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in (_CURES | _UNTESTED_ADVICE | _LOOK_ALIKES).items()}
_TRIGGER = re.compile(rf"^(?:\w+ ){{0,8}}(?:if|when|whenever) (?:you|i|we|one) .*\b(?:it|this) (?:\w+ )?{_FAILS}$")

CURES = frozenset(_CURES)
ADVICE = frozenset(_CURES | _UNTESTED_ADVICE)


def shapes_of(words: tuple[str, ...]) -> Iterator[str]:
    sentence = " ".join(words)
    return (name for name, pattern in _PATTERNS.items() if pattern.search(sentence))


def is_a_trigger(words: tuple[str, ...]) -> bool:
    """It ends by saying that what it describes fails. The words before that are the same as those of advice."""
    return bool(_TRIGGER.search(" ".join(words)))
