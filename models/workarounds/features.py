"""What the model sees: features of each sentence, of a post's place in its thread, and of a trimmed quote.

A feature's first character says what sort it is, and `fitting.SPREADS` gives each sort its prior:

    !  a shape of sentence    ~  a form, or a size     :  a cue, or two in order    #  a pair of words, hashed
    @  of the post            =  of the quote          +  a word in the quote       anything else is a word
"""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from zlib import crc32

from models.matching.words import STOP_WORDS, word_terms
from models.workarounds.cues import CUES
from models.workarounds.forms import forms_in
from models.workarounds.post_text import Kind, PostText, split_post, words_of
from models.workarounds.references import is_concrete, looks_back, stands_alone
from models.workarounds.shapes import ADVICE, CURES, shapes_of
from training_data.people import is_bot
from training_data.records import Comment, Issue, Post

# A longer "sentence" is a pasted log, and its many words would add up to a score by chance.
MAX_WORDS = 60
MAX_VOTE_STEPS = 4
MIN_FOREIGN_WORDS = 4
TERSE_WORDS = 12
LOOK_AHEAD = 20  # posts

_WISH = re.compile(
    r"\b(?:enhancement|feature|rfc|proposal|wish\w*|idea|discussion|refactor\w*|suggestion|design|tracking|roadmap)\b"
    r"|^\W*(?:add|allow|support|implement|make|provide|remove|rename|consider|improve)\b|\bshould\b",
    re.IGNORECASE,
)
_ALSO_IN_OTHER_LANGUAGES = {"a", "as", "do", "me", "in", "so", "on", "an", "am", "was", "i"}
_ONLY_ENGLISH = (STOP_WORDS | {"not", "try", "use", "run"}) - _ALSO_IN_OTHER_LANGUAGES


@dataclass(frozen=True, slots=True)
class ThreadPost:
    """A report or a comment, with its issue and its text split into sentences."""

    issue: Issue
    post: Post
    content: PostText

    @property
    def reply_to(self) -> int | None:
        return self.post.reply_to if isinstance(self.post, Comment) else None


def thread_of(issue: Issue, even_if_bots: Container[str] = ()) -> list[ThreadPost]:
    """The report and the comments, oldest first, without those of bots.

    Not as a discussion shows them, where anyone can put a reply above what a maintainer said earlier.
    """
    thread = []
    earlier_lines: set[str] = set()
    for post in (issue, *issue.comments):
        if not is_bot(post) or post.url in even_if_bots:
            content = split_post(post.body, earlier_lines)
            earlier_lines |= content.repeatable_lines()
            thread.append(ThreadPost(issue, post, content))
    return thread


def sentence_features(content: PostText, index: int) -> set[str]:
    sentence = content.sentences[index]
    words = sentence.words[:MAX_WORDS]
    pairs = [f"{first} {second}" for first, second in pairwise(("^", *words))]
    # A pair's cue wins over that of its last word: "please help" complains, and solves nothing.
    cues = [CUES.get(pair) or CUES.get(word) for pair, word in zip(pairs, words, strict=True)]
    marks = [f"^{CUES.get(words[0], '')}"] if words else []
    if sentence.after_code:
        marks.append("after_block")
    marks += dict.fromkeys(filter(None, cues))
    if sentence.before_code:
        marks.append("block")
    shapes = set(shapes_of(words))
    if shapes & CURES and "no cure" not in shapes:
        shapes.add("cure" if shapes.isdisjoint(("diagnosis", "supposition", "contrast")) else "doubtful cure")
    if shapes & ADVICE:
        shapes |= {"advice", *(f"advice {mark}" for mark in marks if mark in ("code", "block", "version", "asks"))}
    forms = forms_in(content.text[sentence.start : sentence.end])
    if sentence.before_code:
        following = content.sentences[index + 1 : index + 2]
        block = content.text[sentence.end : following[0].start if following else None]
        forms |= {f"block {form}" for form in forms_in(block)}
    if _is_foreign(words):  # its words say nothing to the model, so what it holds must
        forms |= {"foreign", *(f"foreign {form.removeprefix('block ')}" for form in forms)}
    if "advice" in shapes:
        forms |= {f"advice {form}" for form in forms & {"exact", "block exact"}}
    if len(content.sentences) == 1 and len(words) <= TERSE_WORDS:  # too few for the weights of words to add up
        shapes |= {f"terse {name}" for name in (shapes & ADVICE) | (forms & {"exact"})}
    return {
        *(f"!{shape}" for shape in shapes),
        *(f"~{form}" for form in (*forms, f"words {len(words).bit_length()}", f"place {min(index, 3)}")),
        *_stems(words),
        *(f"#{crc32(pair.encode(errors='replace')):x}" for pair in pairs),
        *(f":{mark}" for mark in marks),
        *(f":{first}>{second}" for first, second in combinations(marks, 2)),
        *(f":under {CUES[word]}" for word in sentence.heading[:MAX_WORDS] if word in CUES),
    }


def post_features(thread: Sequence[ThreadPost], index: int) -> set[str]:
    issue, post, content = thread[index].issue, thread[index].post, thread[index].content
    role = "report" if post is issue else "reporter" if post.author == issue.author else "other"
    names = ["post", role, f"sentences {len(content.sentences).bit_length()}"]
    names += _issue_features(issue)
    if post.by_maintainer:
        names.append("maintainer")
    if Kind.CODE in content.kinds:
        names.append("code")
    if post is not issue:
        names.append(f"thread of {min(len(thread).bit_length(), 5)}")
        if all(later.post.author != post.author for later in thread[index + 1 : index + 1 + LOOK_AHEAD]):
            names.append(f"{role}'s last word")
        if index + 1 == len(thread):
            names.append(f"{role} ends it")
        names += (f"votes {step}" for step in range(min(post.upvotes.bit_length(), MAX_VOTE_STEPS)))
    if index + 1 < len(thread) and (reply := thread[index + 1]).post.author != post.author:
        opening = reply.content.sentences[:2]
        names += (f"reply {CUES[word]}" for each in opening for word in each.words[:MAX_WORDS] if word in CUES)
    return {f"@{name}" for name in names}


def quote_features(posted: ThreadPost, span: tuple[int, int], of_sentences: Sequence[set[str]]) -> set[str]:
    """What the passage holds as a whole, given the features of each sentence in it."""
    text = posted.content.text[slice(*span)]
    names = {"quote", f"length {len(text).bit_length()}", f"sentences {len(of_sentences).bit_length()}"}
    checks = {"concrete": is_concrete, "looks back": looks_back, "stands alone": stands_alone}
    names |= {name for name, holds in checks.items() if holds(text)}
    names |= {f"form {form}" for form in forms_in(text)}
    if posted.post is posted.issue:
        names.add("report")
    inside = set[str]().union(*of_sentences)
    names |= {name for name in inside if name[0] == "!" or (name[0] == ":" and ">" not in name)}
    return {*(f"={name}" for name in names), *(f"+{name}" for name in inside if name[0].isalpha())}


def _issue_features(issue: Issue) -> list[str]:
    """Under a wish for a feature, "you could ..." is mostly design talk."""
    names = [f"title {CUES[word]}" for word in words_of(issue.title) if word in CUES]
    if any(map(_WISH.search, (issue.title, *issue.labels))):
        names.append("wish")
    return names


def _stems(words: Iterable[str]) -> Iterable[str]:
    return (word if word.isupper() else (word_terms(word) or (word,))[0] for word in words)


def _is_foreign(words: Sequence[str]) -> bool:
    plain = [word for word in words if not word.isupper() and word != "?"]
    is_long_enough = len(plain) >= MIN_FOREIGN_WORDS or not all(map(str.isascii, plain))
    return is_long_enough and _ONLY_ENGLISH.isdisjoint(plain)
