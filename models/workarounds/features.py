"""What the model sees: features of each sentence, and of a post's place in its thread."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from zlib import crc32

from models.matching.words import STOP_WORDS
from models.workarounds.cues import CUES
from models.workarounds.post_text import Kind, PostText, Sentence, split_post
from models.workarounds.shapes import ADVICE, CURES, shapes_of
from training_data.people import is_bot
from training_data.records import Issue, Post

# A longer "sentence" is a pasted log, and its many words would add up to a score by chance.
MAX_WORDS = 60
MAX_VOTE_STEPS = 4


@dataclass(frozen=True, slots=True)
class ThreadPost:
    """A report or a comment, with its issue and its text split into sentences."""

    issue: Issue
    post: Post
    content: PostText


def thread_of(issue: Issue, even_if_bots: Container[str] = ()) -> list[ThreadPost]:
    """The report and the comments, oldest first, without those of bots."""
    thread = []
    earlier_lines: set[str] = set()
    for post in (issue, *issue.comments):
        if not is_bot(post) or post.url in even_if_bots:
            content = split_post(post.body, earlier_lines)
            earlier_lines |= content.repeatable_lines()
            thread.append(ThreadPost(issue, post, content))
    return thread


def sentence_features(sentence: Sentence) -> set[str]:
    words = sentence.words[:MAX_WORDS]
    pairs = [f"{first} {second}" for first, second in pairwise(("^", *words))]
    cues = list(dict.fromkeys(filter(None, map(CUES.get, pairs, map(CUES.get, words)))))
    marks = [f"^{CUES.get(words[0], '')}"] if words else []
    if sentence.after_code:
        marks.append("after_block")
    marks += cues
    if sentence.before_code:
        marks.append("block")
    shapes = set(shapes_of(words))
    if shapes & CURES and "no cure" not in shapes:
        shapes.add("cure" if shapes.isdisjoint(("diagnosis", "supposition", "contrast")) else "doubtful cure")
    if shapes & ADVICE:
        shapes |= {"advice", *(f"advice {mark}" for mark in marks if mark in ("code", "block", "version", "asks"))}
    return {
        *(f"!{shape}" for shape in shapes),
        *(word for word in words if word not in STOP_WORDS),
        *(f"#{crc32(pair.encode(errors='replace')):x}" for pair in pairs),
        *(f":{mark}" for mark in marks),
        *(f":{first}>{second}" for first, second in combinations(marks, 2)),
        *(f":under {CUES[word]}" for word in sentence.heading[:MAX_WORDS] if word in CUES),
    }


def post_features(thread: Sequence[ThreadPost], index: int) -> set[str]:
    issue, post, content = thread[index].issue, thread[index].post, thread[index].content
    role = "report" if post is issue else "reporter" if post.author == issue.author else "other"
    names = ["post", role, f"sentences {len(content.sentences).bit_length()}"]
    if post.by_maintainer:
        names.append("maintainer")
    if Kind.CODE in content.kinds:
        names.append("code")
    if post is not issue:
        names.append(f"thread of {min(len(thread).bit_length(), 5)}")
        names += (f"votes {step}" for step in range(min(post.upvotes.bit_length(), MAX_VOTE_STEPS)))
    if index + 1 < len(thread) and (reply := thread[index + 1]).post.author != post.author:
        opening = reply.content.sentences[:2]
        names += (f"reply {CUES[word]}" for each in opening for word in each.words[:MAX_WORDS] if word in CUES)
    return {f"@{name}" for name in names}
