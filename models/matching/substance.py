"""Whether an issue has words of its own, and whether two issues have more in common than a form."""

import re
from itertools import groupby

from models.errors import extract_errors
from models.matching.boilerplate import clip, line_key
from models.matching.fields import LONGEST_TITLE
from models.matching.words import terms_of
from training_data.markdown import Markup, read_markdown
from training_data.records import GHOST, Issue

RUN_LENGTH = 4  # two people seldom write this many terms in a row alike, unless they fill in one form
MAX_SLOT_WORDS = 4
MAX_UNCOPIED_SHARE = 0.2
MAX_SHARED_REMAINDER = 0.3

# Words that fit any issue on any tracker.
_STOCK_WORDS = """
    bug issue problem error question help support feature request report suggestion idea enhancement feedback new
    title untitled test todo tbd none na n no not nothing don dont doesn doesnt isn won work broken wrong something
    need fix found urgent hi hello hey pls plz thank anyone someone see screenshot image attached below
    response description
    ayuda problema pregunta funciona ajuda erro pergunta não aide erreur problème bogue ne pas marche fonctionne
    hilfe fehler frage funktioniert nicht aiuto errore domanda non funziona pomoc błąd hata yardım sorun
    ошибка баг вопрос помогите помощь проблема не работает пожалуйста помилка допоможіть مشكلة خطأ مساعدة سؤال
    问题 問題 错误 錯誤 报错 求助 帮助 请教 提问 建议 问题反馈 无法使用 不能用
    バグ 質問 エラー 不具合 バグ報告 動かない 버그 질문 오류 문제 도와주세요
"""
_STOCK_TERMS = frozenset(terms_of(_STOCK_WORDS))
_UNFILLED_TITLE = re.compile(r"\[[^\]]*\]\W*(?:<[^<>]*>)?|(?:\S+ ){0,2}\S+:\s*(?:<[^<>]*>)?")  # "[Docs]", "RFC: <name>"
_NOT_WORDS = re.compile(
    r"!\[[^\[\]]{0,200}\]\([^()]{0,500}\)|</?[a-z][^<>]{0,500}>|https?://\S{0,40}(?:user-attachments|user-images)\S*"
    r"|\[[^\[\]]{0,200}\]\([^()\s]{0,200}/files/\d[^()]{0,300}\)|https?://gist\.\S*|https?://",
    re.IGNORECASE,
)
_FORM_LINE = re.compile(
    r"""
      \#{1,6}\s | \*\*[^*]+\*\*:?$ | [-*+]\s\[[\sx]\]       # a heading or a check box
    | (?:\S{1,30}\s){0,5}\S{0,30}[:：][\s*]*$               # a label with no answer
    | .{0,30}(?:['"]\.{3,4}['"]|\[e\.?g\b[^\]]*\])$         # Go to '...', or Version [e.g. 22]
    | [\W_]{0,4}(?:a\sclear\s|if\sapplicable|add\sany\s|(?:please\s|briefly\s)?(?:describe|explain|tell\sus)\s
        | please\s(?:provide|include|paste|fill|complete)\s)  # a request to the reporter
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TITLE_WORD = re.compile(r"`[^`]+`|\w+(?:(?:[./-]|::)\w+)*|:(?=\s*$)")  # a last colon is a slot left empty
_NAME = re.compile(r"[`_./:\d]|\w[A-Z]")
_VERSION = re.compile(r"v?\d+\.\d\S*")


def says_nothing(issue: Issue, boilerplate: frozenset[int]) -> bool:
    """A stock title over an empty body, a screenshot, an attached file or an unfilled template."""
    return (
        _has_stock_title(issue)
        and _STOCK_TERMS.issuperset(terms_of(" ".join(_prose_and_code(issue, boilerplate))))
        and not extract_errors(issue.title, issue.body)  # a common error may have been learned as boilerplate
    )


def share_only_a_template(ours: Issue, theirs: Issue, boilerplate: frozenset[int]) -> bool:
    """The two are one form, filled in about different things or not at all."""
    if says_nothing(ours, boilerplate) and says_nothing(theirs, boilerplate):
        return True
    slots = _title_slots(ours.title[:LONGEST_TITLE], theirs.title[:LONGEST_TITLE])
    if slots and _is_one_form(ours, theirs, slots, boilerplate):
        return True
    # Two people do not write the same words, so these came from a template. One person may submit twice.
    return (
        (ours.author != theirs.author or ours.author == GHOST)
        and clip(ours.body).split() == clip(theirs.body).split()
        and bool(_prose_and_code(ours, frozenset())[0])
        and (_has_stock_title(ours) or _title_terms(ours).isdisjoint(_title_terms(theirs)))
        and not extract_errors("", ours.body)
    )


def _is_one_form(ours: Issue, theirs: Issue, slots: tuple[list[str], list[str]], boilerplate: frozenset[int]) -> bool:
    our_prose, our_code = map(terms_of, _prose_and_code(ours, boilerplate))
    their_prose, their_code = map(terms_of, _prose_and_code(theirs, boilerplate))
    our_slot, their_slot = (set(terms_of(" ".join(slot))) for slot in slots)
    # Plain words such as "startup" and "launch" may mean one thing, unless each body has only its own.
    are_names = _holds_a_name(slots[0], ours.title) and _holds_a_name(slots[1], theirs.title)
    are_echoed = our_slot & set(our_prose) - set(their_prose) and their_slot & set(their_prose) - set(our_prose)
    filled_in = our_slot | their_slot | _STOCK_TERMS
    our_prose, their_prose = ([term for term in prose if term not in filled_in] for prose in (our_prose, their_prose))
    if not (our_prose and their_prose):
        return are_names and not (our_prose or their_prose) and filled_in.issuperset(our_code + their_code)
    our_rest, their_rest = _outside_shared_runs(our_prose, their_prose), _outside_shared_runs(their_prose, our_prose)
    if our_prose == their_prose or len(our_rest + their_rest) <= MAX_UNCOPIED_SHARE * len(our_prose + their_prose):
        return are_names or bool(are_echoed)
    open_alike = our_prose[:RUN_LENGTH] == their_prose[:RUN_LENGTH]
    return are_names and open_alike and _overlap(our_rest + our_code, their_rest + their_code) <= MAX_SHARED_REMAINDER


def _title_terms(issue: Issue) -> set[str]:
    return set(terms_of(issue.title[:LONGEST_TITLE])) - _STOCK_TERMS


def _has_stock_title(issue: Issue) -> bool:
    return not _title_terms(issue) or bool(_UNFILLED_TITLE.fullmatch(issue.title[:LONGEST_TITLE].strip()))


def _prose_and_code(issue: Issue, boilerplate: frozenset[int]) -> tuple[str, str]:
    """The body without images and without what a template puts there, learned or not. Quotes go with the code."""
    prose, pasted, form = list[str](), list[str](), list[str]()
    for line in read_markdown(clip(issue.body)):
        text = _NOT_WORDS.sub(" ", line.text).strip()
        if text and line_key(line.text) not in boilerplate:
            is_pasted = line.is_quoted or line.markup is not Markup.TEXT
            (pasted if is_pasted else form if _FORM_LINE.match(text) else prose).append(text)
    # A form has several such lines. A lone one is the reporter's: "It crashes on save:".
    return "\n".join(prose + form if len(form) == 1 else prose), "\n".join(pasted)


def _title_slots(ours: str, theirs: str) -> tuple[list[str], list[str]] | None:
    """What each title puts into the gaps of a skeleton that both have. None if they have none, or fill it alike."""
    titles = _TITLE_WORD.findall(ours), _TITLE_WORD.findall(theirs)
    shared = set(map(_spelling, titles[0])) & set(map(_spelling, titles[1]))
    our_slot, their_slot = ([word for word in words if _spelling(word) not in shared] for words in titles)
    is_short = max(len(our_slot), len(their_slot)) <= min(len(shared), MAX_SLOT_WORDS)
    if not is_short or _skeleton(titles[0], shared) != _skeleton(titles[1], shared):
        return None
    is_other_version = all(map(_VERSION.fullmatch, our_slot + their_slot))
    return None if is_other_version else (our_slot, their_slot)


def _holds_a_name(slot: list[str], title: str) -> bool:
    return any(_NAME.search(word) or (word.istitle() and not title.startswith(word)) for word in slot)


def _spelling(word: str) -> str:
    return word.strip("`").casefold()


def _skeleton(words: list[str], shared: set[str]) -> list[str | None]:
    return [word for word, _ in groupby(word if word in shared else None for word in map(_spelling, words))]


def _outside_shared_runs(terms: list[str], others: list[str]) -> list[str]:
    shared = set(_runs(others))
    copied = {term for run in _runs(terms) if run in shared for term in run}
    return [term for term in terms if term not in copied]


def _runs(terms: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(terms[start:] for start in range(RUN_LENGTH)), strict=False))


def _overlap(ours: list[str], theirs: list[str]) -> float:
    our_terms, their_terms = set(ours) - _STOCK_TERMS, set(theirs) - _STOCK_TERMS
    return 2 * len(our_terms & their_terms) / max(len(our_terms) + len(their_terms), 1)
