"""What a passage points to, and whether a reader who sees only the passage can follow it."""

import re

CUT_MARK = " […]"  # ends a passage that announces more than it holds

_MEANS = (
    r"(?:work-? ?around|solution|fix|method|approach|option|suggestion|advice|instruction|step|command|snippet|script"
    r"|setting|trick|hack|tip|change|patch|code|line|flag|config)(?:e?s)?"
)
_SAID = r"(?:mentioned|described|suggested|explained|posted|shown|given|listed|recommended|said|proposed|provided)"
# A remedy that is named only by where to find it.
_ELSEWHERE = re.compile(
    rf"(?:\bthe (?:above|previous|aforementioned|{_SAID})|@[\w-]+['’]s) (?:\w+ )?{_MEANS}\b"
    r"(?![^.]{0,40} (?:is|was) to )"
    rf"|\b{_MEANS} (?:(?:\w+ )?{_SAID} (?:above|earlier|before|by)\b|above\b(?! \d)|(?:from|by|of) @)"
    rf"|\b(?:do|did|doing|done|same|tried|try) (?:\w+ )?(?:as|what) (?:\S+ )?(?:above|{_SAID})\b"
    r"|\b(?:do|did|doing|tried|try|use|using|run|running|following|followed|see|with) the above\b|^\W*as above\b"
    r"|\b(?:the other|that|your) (?:work-? ?around|solution|suggestion|advice|method|trick)s?\b",
    re.IGNORECASE,
)
# Whatever else the passage holds, it is not what these name.
_OTHERS = re.compile(rf"\bthe other (?:two|three|\d) {_MEANS}\b", re.IGNORECASE)
_SNIPPET = re.compile(r"\b(?:the|this|that|your) (?:code )?snippet\b", re.IGNORECASE)
_CODE_OR_LINK = re.compile(r"```|~~~|https?://|^(?: {4}|\t|`.*`$)", re.MULTILINE)
# A remedy that is named only by a pronoun, which an earlier clause may explain.
_PRONOUN = re.compile(
    r"\b(?:doing|did|done|running|ran|adding|added|applying|applied|using|setting|changing|removing|try) "
    r"(?:this|that|these|those|so)(?=\s*(?:[.,!:]|$|(?:it|i|and|the|to|in|fix\w*|solve\w*|work\w*|help\w*)\b))"
    rf"|\b(?:this|these|those) {_MEANS}\b",
    re.IGNORECASE,
)
_OPENS_ON_THE_LAST = re.compile(
    r"[a-z(]|(?:This|That|It|These|Then|And|After|Afterwards|Now|With th|Doing (?:so|th)|To do)"
    r"|(?:But|Or|Otherwise|Alternatively|If (?:it|this|that)|Same|Which)\b"
)
_CLAUSE_END = re.compile(r"[.!?,;:]\s|\n|\b(?:and|then|so)\s")
_COURTESY = re.compile(r"^(?:\W*(?:@[\w-]+|thanks?(?: you)?|yes|yep|ok(?:ay)?|hi|hello|edit|update)\b)+\W*", re.I)
_SOURCE = re.compile(rf"\b{_SAID} (?:in|by|at) (?:the )?\S+")
_TO_TYPE = re.compile(r"`|(?<![\w-])--?[a-zA-Z]")
_CONCRETE = re.compile(
    r"`|~~~|https?://|(?<![\w-])--?[a-zA-Z]|\w=\S|\d\.\d|\"[\w-]+\": ?\S|^(?: {4}|\t|\d[.)] |[-*$] )|\w[/\\_]\w", re.M
)
# Where someone tried it, which is not what they tried.
_TRIED_ON = re.compile(r"\b(?:on|under|(?:it|me|too) (?:with|in)) (?:[A-Za-z]+ ){0,2}v?\d+(?:\.\d+)+")
# The remedy follows in plain words.
_SPELT_OUT = re.compile(rf"[^.!?:\n]*(?:: +[a-z]+ \w|\b{_MEANS} of [a-z]+ing )", re.IGNORECASE)
# A last sentence that announces the remedy, and at most says where it goes.
_ANNOUNCES = re.compile(
    r"\b(?:(?:add|put|set|run|use|paste|try)\w* (?:this|these|the following)(?: [a-z]+){0,2}"
    r"(?:(?:(?<= to)|(?<= in)|(?<= into)) (?:[a-z]+ )?`[^`\n]+`(?: [a-z]+)?)?:"
    r"|the following(?: [a-z]+)? (?:to|in|into) (?:[a-z]+ )?`[^`\n]+`(?: [a-z]+)?\.?|(?:with|to|by):)\Z",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_STRUCK_OUT = re.compile(r"(?<!~)~~(?!~).+?~~|<(del|s|strike)>.+?</\1>", re.DOTALL)
_TAKES_BACK = re.compile(
    r"\b(?:edit|update)\b[*_ \d]*:[*_ ]*(?:never ?mind|nvm|nope|scratch that|(?:I )?spoke too soon"
    r"|(?:no,? |actually,? )?(?:it|that|this) (?:did ?n[o'’]t|does ?n[o'’]t)(?: \w+ly)?"
    r"(?: (?:help|work|fix it|solve it))?(?: after all| either)?(?:[.,!]|$)"
    r"|(?:it|the \w+) (?:still (?:crashe|fail|happen|hang)s|(?:is|came) back))",
    re.IGNORECASE | re.MULTILINE,
)
# Such a paragraph is a command or a setting, though nothing marks it as code.
_UNFENCED = re.compile(r"--?[a-zA-Z][\w-]*(?:[ =]|$)|\.{1,2}[/\\]\w|\"[\w-]+\" ?:|[A-Z][A-Z_\d]{2,}=|[\w-]+\.exe -")


def is_unfenced_code(paragraph: str) -> bool:
    return bool(_UNFENCED.match(paragraph.lstrip()))


def has_something_to_type(passage: str) -> bool:
    return bool(_TO_TYPE.search(passage))


def is_concrete(passage: str) -> bool:
    """Whether it holds something to type, open or follow, besides the name of its source."""
    return bool(_CONCRETE.search(_SOURCE.sub("", passage)))


def looks_back(passage: str) -> bool:
    """Whether it needs what was said just before it."""
    if _OPENS_ON_THE_LAST.match(passage):
        return True
    first_sentence = re.split(r"[.!?]\s", passage, maxsplit=1)[0]
    points = any(each.search(first_sentence) for each in (_ELSEWHERE, _PRONOUN, _SNIPPET))
    return points and not first_sentence.rstrip().endswith(":")


def stands_alone(passage: str) -> bool:
    """False if its remedy is somewhere else: in another post, or in a part of its own that is too long to quote."""
    if _OTHERS.search(passage) or (_SNIPPET.search(passage) and not _CODE_OR_LINK.search(passage)):
        return False
    unmarked = passage.removesuffix(CUT_MARK)
    last_sentence = _SENTENCE_END.split(unmarked)[-1]
    if _ANNOUNCES.search(last_sentence):
        return is_concrete(unmarked.removesuffix(last_sentence))
    if is_concrete(_TRIED_ON.sub("", passage)):
        return True
    first_clause = _CLAUSE_END.split(_COURTESY.sub("", passage), maxsplit=1)[0]
    is_cut_off = passage.rstrip(CUT_MARK).endswith(":")
    pointer = _ELSEWHERE.search(passage) or _PRONOUN.search(first_clause)
    return not is_cut_off and (not pointer or bool(_SPELT_OUT.match(passage, passage.find(pointer[0]))))


def is_taken_back(post: str, span: tuple[int, int]) -> bool:
    """Whether its author has struck most of the passage out, or goes on to say that it failed after all."""
    passage = post[slice(*span)]
    if len(_STRUCK_OUT.sub("", passage)) < len(passage) / 4:
        return True
    last_words = _TAKES_BACK.search(post, span[0] + 1)
    return bool(last_words and not is_concrete(post[last_words.end() : span[1]]))
