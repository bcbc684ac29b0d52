"""A repository's own settings, from .github/seenit.yml. See docs/settings.md."""

import difflib
from typing import Annotated, Literal, Self

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from bot.errors import UserError
from bot.settings.yaml_file import YamlError, read_yaml
from models.policy import Eagerness, Policy, Quoting
from models.timed_patterns import TimedPatterns
from training_data.records import Issue

MAX_REPEATS = 1000
MAX_ADVICE_SHOWN = 2
UNTIL_MENDED = "mode: commands-only"  # stands in for a file that was never good: it may be trying to say "off"
MAX_SIBLINGS = 5  # each has a model to keep in memory, and costs requests for every issue


class ConfigError(UserError):
    pass


def _compiles(pattern: str) -> str:
    # Counted repeats are unrolled when a pattern is compiled, where no time limit applies.
    counts = [int(count) for count in regex.findall(r"\{(\d+)", pattern)]
    nested = regex.search(r"\{\d{2,}.*\)\{\d{2,}", pattern)
    if max(counts, default=0) > MAX_REPEATS or nested or len(regex.findall(r"\)\{\d", pattern)) > 3:
        raise ValueError("it has too many counted repeats")
    try:
        if regex.search(pattern, "", timeout=0.1):
            raise ValueError("it matches an empty text, so it would match every issue")
    except (regex.error, RecursionError, TimeoutError) as error:
        raise ValueError(f"it is not a regular expression ({error})") from None
    return pattern


def _keyword(value: object) -> object:
    if value is False:
        return "off"  # YAML reads a bare `off` as false
    return "-".join(regex.split(r"[\s_-]+", value.strip().lower())) if isinstance(value, str) else value


def _mode(value: object) -> object:
    return "commands-only" if _keyword(value) == "commands" else _keyword(value)


def _login(name: str) -> str:
    if not regex.fullmatch(r"[\w-]+", name):
        raise ValueError("it should be one person's login. For several, write a list. Teams and bots cannot be named")
    return name


def _repository(name: str) -> str:
    if not regex.fullmatch(r"[\w-]{1,100}/(?!\.\.?$)[\w.-]{1,100}", name.strip(), regex.ASCII):
        raise ValueError("it should be one repository, as OWNER/NAME. For several, write a list")
    return name.strip()


def _few_repositories(names: tuple[str, ...]) -> tuple[str, ...]:
    distinct = tuple({name.lower(): name for name in names}.values())
    if len(distinct) > MAX_SIBLINGS:
        raise ValueError(f"it may name at most {MAX_SIBLINGS} repositories")
    return distinct


def _label(name: str) -> str:
    return name.strip().casefold()


def _labels_listed(value: object) -> object:
    if isinstance(value, str) and "," in value:
        raise ValueError("write a list, as in [bug, crash]. In a list, quote a label that has a comma")
    return _listed(value)


def _categories_listed(value: object) -> object:
    if isinstance(value, bool) or (isinstance(value, str) and "," in value):
        raise ValueError("write a list of categories, as in [Q&A, Help]. In a list, quote a name that has a comma")
    return _listed(value)


def _is_no_tag(pattern: str) -> str:
    if regex.fullmatch(r"(?:\(\?i\))?\^?\[[A-Za-z ]{2,}\]", pattern):
        raise ValueError(r"it matches any one of those letters. For the brackets themselves, write \[ and \]")
    return pattern


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


_Pattern = Annotated[str, Field(max_length=500), AfterValidator(_compiles)]
_Patterns = Annotated[tuple[_Pattern, ...], BeforeValidator(_listed), Field(max_length=100)]
_Count = Annotated[int, BeforeValidator(str)]  # by way of text, so that `yes` is not taken for 1
_Name = Annotated[str, AfterValidator(lambda name: name.strip().removeprefix("@").casefold())]
_Names = Annotated[frozenset[_Name], BeforeValidator(_listed)]
_Logins = Annotated[frozenset[Annotated[_Name, AfterValidator(_login)]], BeforeValidator(_listed)]
_Label = Annotated[str, Field(min_length=1), AfterValidator(_label)]
_Labels = Annotated[frozenset[_Label], BeforeValidator(_labels_listed)]
_Categories = Annotated[frozenset[_Label], BeforeValidator(_categories_listed)]
_Repository = Annotated[str, AfterValidator(_repository)]
_Repositories = Annotated[tuple[_Repository, ...], BeforeValidator(_listed), AfterValidator(_few_repositories)]
_Title = Annotated[_Pattern, AfterValidator(_is_no_tag)]
_Role = Annotated[Literal["read", "triage", "write", "maintain", "admin"], BeforeValidator(_keyword)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: object) -> object:
        """Keys may be in any letter case, and a known key with no value has its default."""
        if not isinstance(data, dict):
            return data
        tidy = {str(key).lower().replace("-", "_"): value for key, value in data.items()}
        defaults = {key: field.default for key, field in cls.model_fields.items() if not field.is_required()}
        return {key: defaults.get(key) if value is None else value for key, value in tidy.items()}

    def over(self, base: Self) -> Self:
        """`base`, with each key that this file gives in place of its own."""
        given = {key: getattr(self, key) for key in self.model_fields_set}
        inner = {key: value.over(getattr(base, key)) for key, value in given.items() if _has_keys(value)}
        return base.model_copy(update=given | inner)


def _has_keys(value: object) -> bool:
    return isinstance(value, _Section) and bool(value.model_fields_set)


class Ignore(_Section):
    labels: _Names = frozenset()
    authors: _Names = frozenset()
    roles: Annotated[frozenset[_Role], BeforeValidator(_listed)] = frozenset()
    titles: Annotated[tuple[_Title, ...], BeforeValidator(_listed), Field(max_length=100)] = ()


class KnownIssue(_Section):
    pattern: _Pattern
    advice: str = Field(min_length=1, max_length=4000)
    link: str | None = Field(None, pattern=r"^https?://[^\s<>]+$", max_length=1000)


class Config(_Section):
    mode: Annotated[Literal["comment", "commands-only", "dry-run", "off"], BeforeValidator(_mode)] = "comment"
    eagerness: Annotated[Eagerness, BeforeValidator(_keyword)] = "balanced"
    max_matches: _Count = Field(3, ge=1, le=5)
    max_workarounds: _Count = Field(2, ge=0, le=5)
    workarounds: Annotated[Quoting, BeforeValidator(_keyword)] = "any"
    open_candidates: bool = True
    never_suggest_labels: _Names = frozenset()
    only_labels: _Labels = frozenset()
    ignore: Ignore = Ignore()
    attachments: bool = True
    ask_for_error: bool = False
    read_discussions: bool = True
    answer_discussions: _Categories = frozenset()
    also_search: _Repositories = ()
    triagers: _Logins = frozenset()
    label: str | None = Field(None, min_length=1, max_length=50)
    surge_label: str | None = Field(None, min_length=1, max_length=50)
    opening: str | None = Field(None, max_length=1000)
    footer: str | None = Field(None, max_length=1000)
    error_patterns: _Patterns = ()
    noise_patterns: _Patterns = ()
    known_issues: tuple[KnownIssue, ...] = Field((), max_length=200)

    @property
    def policy(self) -> Policy:
        return Policy(
            eagerness=self.eagerness,
            max_matches=self.max_matches,
            max_workarounds=self.max_workarounds,
            open_candidates=self.open_candidates,
            ignored_labels=self.never_suggest_labels,
            error_patterns=self.error_patterns,
            noise_patterns=self.noise_patterns,
            workarounds=self.workarounds,
        )

    def answers_in(self, discussion: Issue) -> bool:
        names = {name.strip().casefold() for name in (discussion.category, discussion.category_slug) if name}
        return self.read_discussions and not names.isdisjoint(self.answer_discussions)

    def keeps_out_of(self, thread: Issue) -> bool:
        return thread.is_discussion and not self.answers_in(thread)

    def advice_for(self, title: str, body: str) -> list[KnownIssue]:
        found = set(TimedPatterns(known.pattern for known in self.known_issues).matching(f"{title}\n{body}"))
        return [known for known in self.known_issues if known.pattern in found][:MAX_ADVICE_SHOWN]


def parse_config(text: str | bytes) -> Config:
    try:
        data = read_yaml(text)
        return Config.model_validate({} if data is None else data)
    except YamlError as error:
        raise ConfigError(str(error)) from None
    except ValidationError as error:
        raise ConfigError("; ".join(map(_explain, error.errors()[:5]))) from None


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(str(part + 1 if isinstance(part, int) else part)[:60] for part in problem["loc"]) or "the file"
    if problem["type"] == "extra_forbidden":
        if (inner := str(problem["loc"][0]).removeprefix("ignore.")) in Ignore.model_fields:
            return f"{key} is not a setting (write `ignore:`, and `{inner}:` indented on the next line)"
        sections: dict[str, type[_Section]] = {"ignore": Ignore, "known_issues": KnownIssue}
        section = sections.get(str(problem["loc"][0]), Config)
        close = difflib.get_close_matches(str(problem["loc"][-1]), list(section.model_fields), n=1)
        return f"{key} is not a setting" + (f" (did you mean {close[0]}?)" if close else "")
    if problem["type"] == "model_type":
        return f"{key} must be made of `key: value` lines"
    given = f" is {problem['input']!r:.60}" if isinstance(problem["input"], str | int | float) else ""
    return f"{key}{given}: {problem['msg'].removeprefix('Value error, ').replace('Input should', 'it should')}"
