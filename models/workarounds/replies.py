"""Who said that a workaround helped them, and who said that it did not."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from models.matching.words import STOP_WORDS
from models.workarounds.classifier import Rating
from models.workarounds.features import ThreadPost
from models.workarounds.post_text import Kind
from models.workarounds.shapes import CURES, shapes_of
from training_data.records import GHOST, Comment, Post
from training_data.standing import still_stands

# A reply that names nobody and quotes nothing is about a workaround only this many posts after it was last discussed.
MAX_DISTANCE = 2
RUN_OF_WORDS = 4
# Below these log-odds, only a reply that names a post is taken to be about it.
PLAUSIBLE = -1.0

# These patterns read a sentence's words, so they have no punctuation or apostrophes.
_NOT = r"(?:not|never|no longer|doesnt|didnt|dont|isnt|wont|wasnt|hasnt)"
_FAILED = re.compile(
    rf"\b(?:{_NOT} (?:\w+ ){{0,3}}?(?:work|works|working|worked|help|helped|fix|fixed|solve|solved|resolve)\b"
    r"|no (?:luck|effect|avail|difference|success|joy|change)|(?:neither|none of|nothing) .{0,40}(?:work|help)"
    r"|(?:tried|did|followed|applied|after|even with|edited|changed) .{0,120}(?:still|but .{0,30}same|persists))"
)
_WORKED = re.compile(
    r"\b(?:(?:that|this|it|its|which|workaround|fix|solution|suggestion|CODE|above) (?:\w+ ){0,2}?"
    r"(?:works?|worked|helped|helps|fixe[sd]|solve[sd]|resolve[sd]|did it)"
    r"|(?:works|worked|working) (?:\w+ )?(?:for me|for us|now|here|too|great|perfectly|like a charm)|^(?:works|worked)"
    r"|did the (?:trick|job)|(?:fixe[sd]|solve[sd]|resolve[sd]) (?:it|this|that|(?:the|my|our) (?:issue|problem|error))"
    r"|saved (?:my|me|us)|life ?saver|problem solved)\b"
)
_SUPPOSED = re.compile(
    r"\b(?:should|would|could|might|may|will|if|whether|hope|hopefully|how|why|used to|until|is fixed|was fixed"
    r"|be fixed|been fixed|fixed (?:in|by|on)|as (?:intended|designed))\b|\?"
)
_THANKS = re.compile(r"\b(?:thanks|thank|thx)\b(?! in advance| for (?:the |your )?report)")
_REFERS_BACK = re.compile(r"\b(?:that|this|it|its|workaround|fix|solution|suggestion|above|tried|thanks|thank|too)\b")
_NAMES_A_MEANS = re.compile(
    r"\b(?!(?:work|no|some|any|every)(?:th)?ing)[a-z]{2,}ing (?:\w+ ){0,3}(?:CODE|VERSION|the|to|\w*\d)"
)
_MENTION = re.compile(r"(?<![\w`])@([\w-]+)")
_PERMALINK = re.compile(r"#(?:issue|discussion)comment-\d+")
_WORD = re.compile(r"\w+")


class Stance(Enum):
    WORKED = auto()
    FAILED = auto()
    THANKS = auto()


@dataclass(slots=True, eq=False)
class Suggestion:
    """A post that may hold a workaround, with the replies and votes that it got."""

    posted: ThreadPost
    rating: Rating
    upvotes: int = 0
    outcomes: dict[str, tuple[Post, bool]] = field(default_factory=dict)  # by person: their last word, and if it worked
    lapsed: bool = False  # someone confirmed it before its advice was edited
    accepted: bool = False

    @property
    def is_the_answer(self) -> bool:
        post = self.posted.post
        return isinstance(post, Comment) and post.id == self.posted.issue.answer_id

    @property
    def confirmations(self) -> list[Post]:
        return [reply for reply, worked in self.outcomes.values() if worked]

    @property
    def confirmed(self) -> int:
        return len(self.confirmations)

    @property
    def failed(self) -> int:
        return len(self.outcomes) - self.confirmed

    def record(self, reply: Post, worked: bool) -> None:
        if person_of(reply) == person_of(self.posted.post):
            return
        if still_stands(reply.created_at, self.posted.post):
            self.outcomes[person_of(reply)] = reply, worked
        else:
            self.lapsed |= worked

    def record_acceptance(self, acceptance: Post) -> None:
        """It is one more confirmation, unless that person has given one, or has since said that it failed."""
        person = person_of(acceptance)
        said, worked = self.outcomes.get(person, (acceptance, False))
        if not worked and said.created_at <= acceptance.created_at:
            self.record(acceptance, worked=True)
        _, worked = self.outcomes.get(person, (acceptance, False))
        self.accepted = worked and still_stands(acceptance.created_at, self.posted.post)


def person_of(post: Post) -> str:
    return post.url if post.author == GHOST else post.author.casefold()


def stance_of(posted: ThreadPost) -> Stance | None:
    said = [" ".join(sentence.words) for sentence in posted.content.sentences]
    stated = [sentence for sentence in said if not _SUPPOSED.search(sentence)]
    for sentence in stated:
        if _FAILED.search(sentence):
            return Stance.FAILED
        if _WORKED.search(sentence):
            return Stance.WORKED
    return Stance.THANKS if any(map(_THANKS.search, said)) else None


def runs_of_words(lines: Iterable[str], length: int = RUN_OF_WORDS) -> set[tuple[str, ...]]:
    words = _WORD.findall(" ".join(lines).lower())
    return set(zip(*(words[start:] for start in range(length)), strict=False))


def run_length_for(text: str) -> int:
    """A text too short for a whole run is one run, or it could never be found in another."""
    return min(len(_WORD.findall(text)), RUN_OF_WORDS)


class EarlierSuggestions:
    """Finds the one that a reply points at, by a permalink, a quote or a mention."""

    def __init__(self) -> None:
        self._by_run: dict[tuple[str, ...], Suggestion] = {}
        self._by_name: dict[str, Suggestion] = {}

    def add(self, suggestion: Suggestion) -> None:
        post = suggestion.posted.post
        for run in runs_of_words(suggestion.posted.content.only(Kind.PROSE, Kind.CODE)):
            self._by_run.setdefault(run, suggestion)
        self._by_name.update(dict.fromkeys([person_of(post), *_PERMALINK.findall(post.url)], suggestion))

    def named_by(self, reply: ThreadPost) -> Suggestion | None:
        prose = "\n".join(reply.content.only(Kind.PROSE)).casefold()
        found = [self._by_name.get(link) for link in _PERMALINK.findall(prose)]
        found += [self._by_run.get(run) for run in sorted(runs_of_words(reply.content.only(Kind.QUOTED)))]
        found += [self._by_name.get(login) for login in _MENTION.findall(prose)]
        return max(filter(None, found), key=lambda suggestion: suggestion.rating.log_odds, default=None)


class _Topics:
    """The suggestion that was last discussed. Each branch of a discussion has its own, and so has its top level."""

    def __init__(self) -> None:
        self._latest: dict[int | None, tuple[Suggestion, int]] = {}  # with how many posts have followed

    def reach(self, posted: ThreadPost) -> Suggestion | None:
        """Moves on to that post, and gives the topic that it may follow on from."""
        topic, since = self._latest.pop(posted.reply_to, (None, 0))
        if topic and since + 1 < MAX_DISTANCE:
            self._latest[posted.reply_to] = topic, since + 1
        return topic

    def raise_in(self, posted: ThreadPost, topic: Suggestion) -> None:
        if posted.reply_to and self._latest.get(None, (topic,))[0] is not topic:
            del self._latest[None]  # a comment below could now mean either
        self._latest[posted.reply_to] = topic, 0
        if isinstance(posted.post, Comment):
            self._latest[posted.post.branch] = topic, 0


def count_replies(thread: Sequence[ThreadPost], suggestions: dict[int, Suggestion]) -> None:
    """Records each reply with the suggestion that it is about. `suggestions` is keyed by index into `thread`."""
    earlier, topics = EarlierSuggestions(), _Topics()
    for index in range(min(suggestions, default=len(thread)), len(thread)):
        posted, own = thread[index], suggestions.get(index)
        target, topic = earlier.named_by(posted), topics.reach(posted)
        stance = _stance_towards(target, posted) if target else None
        if not target and topic and not _has_own_cure(posted):
            target, stance = topic, stance_of(posted) if _follows_on(posted, topic) else None
        if target and stance in (Stance.WORKED, Stance.FAILED):
            target.record(posted.post, stance is Stance.WORKED)
            topics.raise_in(posted, target)
            if own and stance is Stance.WORKED and (_restates(posted, target) or not _has_own_cure(posted)):
                target.upvotes += suggestions.pop(index).upvotes  # it only repeats the original
                continue
        if own:
            earlier.add(own)
            if own.rating.log_odds >= PLAUSIBLE:
                topics.raise_in(posted, own)


def _stance_towards(target: Suggestion, reply: ThreadPost) -> Stance | None:
    """Thanks alone may be politeness. Thanks from someone who passes the steps on is a confirmation."""
    stance = stance_of(reply)
    return Stance.WORKED if stance is Stance.THANKS and _restates(reply, target) else stance


def _restates(reply: ThreadPost, original: Suggestion) -> bool:
    ours, theirs = (runs_of_words(posted.content.only(Kind.PROSE, Kind.CODE)) for posted in (reply, original.posted))
    return len(ours & theirs) >= RUN_OF_WORDS


def _has_own_cure(posted: ThreadPost) -> bool:
    """Whether it says by what means the problem went away, and not only that it did."""
    said = ((" ".join(sentence.words), sentence.words) for sentence in posted.content.sentences)
    means = ((text, words) for text, words in said if _NAMES_A_MEANS.search(text))
    return any(re.search(r"\b(?:fix|solve)", text) or CURES.intersection(shapes_of(words)) for text, words in means)


def _follows_on(posted: ThreadPost, topic: Suggestion) -> bool:
    content = posted.content
    if Kind.QUOTED in content.kinds or any("PERSON" in sentence.words for sentence in content.sentences):
        return False
    opening = [word for sentence in content.sentences[:2] for word in sentence.words]
    theirs = {word for sentence in topic.posted.content.sentences for word in sentence.words if word.islower()}
    return bool(_REFERS_BACK.search(" ".join(opening))) or len(theirs.intersection(opening) - STOP_WORDS) >= 2
