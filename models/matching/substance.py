"""Whether an issue has words of its own, and whether two issues have more in common than a form."""

import re
from itertools import groupby

from models.matching.boilerplate import clip, line_key
from models.matching.fields import LONGEST_TITLE
from models.matching.words import split_words, terms_of, word_terms
from training_data.markdown import Markup, read_markdown
from training_data.records import GHOST, Issue

RUN_LENGTH = 4  # two people seldom write this many terms in a row alike, unless they fill in one form
MIN_COPIED_SHARE = 0.8
MAX_SHARED_REMAINDER = 0.3

# Words that fit any issue on any tracker.
_STOCK_WORDS = """
    bug issue problem error question help support feature request report suggestion idea enhancement feedback new
    title untitled test todo tbd none na n no not nothing don dont doesn doesnt isn won work broken wrong something
    need fix found urgent hi hello hey pls plz thank anyone someone see screenshot image attached below response
    ayuda problema pregunta funciona ajuda erro pergunta não aide erreur problème bogue ne pas marche fonctionne
    hilfe fehler frage funktioniert nicht aiuto errore domanda non funziona pomoc błąd hata yardım sorun
    ошибка баг вопрос помогите помощь проблема не работает пожалуйста помилка допоможіть مشكلة خطأ مساعدة سؤال
    问题 問題 错误 錯誤 报错 求助 帮助 请教 提问 建议 问题反馈 无法使用 不能用
    バグ 質問 エラー 不具合 バグ報告 動かない 버그 질문 오류 문제 도와주세요
"""
_STOCK_TERMS = frozenset(terms_of(_STOCK_WORDS))
_UNFILLED_TITLE = re.compile(r"\[[^\]]*\]\W*(?:<[^<>]*>)?|[^:]*:\s*(?:<[^<>]*>)?")  # "[Docs]", "RFC: <name>"
_NOT_WORDS = re.compile(
    r"!\[[^\[\]]{0,200}\]\([^()]{0,500}\)|</?[a-z][^<>]{0,500}>|https?://\S{0,40}(?:user-attachments|user-images)\S*"
    r"|[\[(]e\.?g\b[^\[\]()]{0,200}[\])]|https?://",
    re.IGNORECASE,
)
_FORM_LINE = re.compile(
    r"""
      \#{1,6}\s | \*\*[^*]+\*\*:?$ | [-*+]\s\[[\sx]\]       # a heading or a check box
    | .{0,80}[:：][\s*]*$                                   # a label with no answer
    | \d\.\s(?:.{0,30}['"]\.{3,4}['"])                      # 1. Go to '...'
    | [\W_]{0,4}(?:a\sclear\s|if\sapplicable|add\sany\s|(?:please\s|briefly\s)?(?:describe|explain|tell\sus)\s
        | please\s(?:provide|include|paste|fill|complete)\s)  # a request to the reporter
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TITLE_WORD = re.compile(r"`[^`]+`|\w+(?:(?:[./-]|::)\w+)*")
_NAME = re.compile(r"[`_./:\d]|[A-Z]")


def says_nothing(issue: Issue, boilerplate: frozenset[int]) -> bool:
    """A stock title over an empty body, a screenshot or an unfilled template."""
    return _has_stock_title(issue) and _STOCK_TERMS.issuperset(terms_of(_own_text(issue, boilerplate)))


def share_only_a_template(ours: Issue, theirs: Issue, boilerplate: frozenset[int]) -> bool:
    """The two are one form, filled in about different things or not at all."""
    if _has_stock_title(ours) and _has_stock_title(theirs):
        is_unfilled = says_nothing(ours, boilerplate) and says_nothing(theirs, boilerplate)
        return is_unfilled or _left_the_same_body(ours, theirs)
    slots = _title_slots(ours.title, theirs.title)
    if not slots:
        shared_terms = set(terms_of(ours.title[:LONGEST_TITLE])) & set(terms_of(theirs.title[:LONGEST_TITLE]))
        return shared_terms <= _STOCK_TERMS and _left_the_same_body(ours, theirs)
    filled_in = set(terms_of(" ".join(slots)))
    our_terms, their_terms = (
        [term for term in terms_of(_own_text(issue, boilerplate)) if term not in filled_in] for issue in (ours, theirs)
    )
    are_names = all(_NAME.search(slot) for slot in slots)
    if _STOCK_TERMS.issuperset(our_terms + their_terms):
        return are_names
    our_rest, their_rest = _outside_shared_runs(our_terms, their_terms), _outside_shared_runs(their_terms, our_terms)
    copied_share = 1 - len(our_rest + their_rest) / len(our_terms + their_terms)
    if our_terms == their_terms or copied_share >= MIN_COPIED_SHARE:
        return True
    open_alike = our_terms[:RUN_LENGTH] == their_terms[:RUN_LENGTH]
    return are_names and open_alike and _overlap(set(our_rest), set(their_rest)) <= MAX_SHARED_REMAINDER


def _has_stock_title(issue: Issue) -> bool:
    title = issue.title[:LONGEST_TITLE].strip()
    return bool(_UNFILLED_TITLE.fullmatch(title)) or _STOCK_TERMS.issuperset(terms_of(title))


def _own_text(issue: Issue, boilerplate: frozenset[int]) -> str:
    """The body without images and without what a template puts there, learned or not."""
    own = []
    for line in read_markdown(clip(issue.body)):
        text = line.text.strip()
        if text and line.markup is Markup.TEXT:
            text = _NOT_WORDS.sub(" ", text).strip()
            if _FORM_LINE.match(text):
                continue
        if text and line_key(line.text) not in boilerplate:
            own.append(text)
    return "\n".join(own)


def _left_the_same_body(ours: Issue, theirs: Issue) -> bool:
    """Two people do not write the same words, so these came from a template. One person may submit twice."""
    if ours.author == theirs.author != GHOST:
        return False
    return clip(ours.body).split() == clip(theirs.body).split() != []


def _title_slots(ours: str, theirs: str) -> tuple[str, str] | None:
    """What each title puts into the gaps of a skeleton that both have. None if they have none, or fill it alike."""
    our_words, their_words = (_TITLE_WORD.findall(title[:LONGEST_TITLE]) for title in (ours, theirs))
    shared = set(map(_spelling, our_words)) & set(map(_spelling, their_words))
    if not shared or _skeleton(our_words, shared) != _skeleton(their_words, shared):
        return None
    our_slot, their_slot = (
        " ".join(word for word in words if _spelling(word) not in shared) for words in (our_words, their_words)
    )
    if _stems(our_slot) == _stems(their_slot):
        return None
    return our_slot, their_slot


def _spelling(word: str) -> str:
    return word.strip("`").casefold()


def _stems(text: str) -> set[str]:
    return {term for word in split_words(text) for term in word_terms(word)[:1]}


def _skeleton(words: list[str], shared: set[str]) -> list[str | None]:
    return [word for word, _ in groupby(word if word in shared else None for word in map(_spelling, words))]


def _outside_shared_runs(terms: list[str], others: list[str]) -> list[str]:
    shared = set(_runs(others))
    copied = {start + step for start, run in enumerate(_runs(terms)) if run in shared for step in range(RUN_LENGTH)}
    return [term for place, term in enumerate(terms) if place not in copied]


def _runs(terms: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(terms[start:] for start in range(RUN_LENGTH)), strict=False))


def _overlap(ours: set[str], theirs: set[str]) -> float:
    return 2 * len(ours & theirs) / max(len(ours) + len(theirs), 1)
