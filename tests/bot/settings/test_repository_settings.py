import pytest

from bot.settings.repository import Config, ConfigError, parse_config
from tests.harness import UNRELATED_REPORT, WATCHER_REPORT

NESTED_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(6))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_matchs: 2", "max_matchs is not a setting (did you mean max_matches?)"),
        ("ignore: {label: [a]}", "ignore.label is not a setting (did you mean labels?)"),
        ("eagerness: loud", "eagerness is 'loud'"),
        ("max_matches: 0", "max_matches is '0'"),
        ("max_matches: yes", "max_matches"),
        ("mode: off\nmode: comment", "line 2: mode is given twice"),
        ("triagers: [example/team]", "one person's login"),
        ("triagers: ann, bo", "write a list"),
        ("only_labels: ''", "only_labels"),
        ("ignore: {titles: ['[RFC']}", "ignore.titles.1"),
        ("a: [", "not valid YAML"),
        ("- mode", "the file must be made of"),
        ("error_patterns: ['(']", "not a regular expression"),
        ("noise_patterns: ['.*']", "would match every issue"),
        ("error_patterns: ['(a{999}){999}']", "too many counted repeats"),
        ("known_issues: [{pattern: x}]", "known_issues.1.advice"),
        ("known_issues: [{pattern: x, advice: y, link: 'javascript:1'}]", "known_issues.1.link"),
        ("open_candidates: !!bool maybe", "does not fit its !! tag"),
        ("triagers: !!set [ann]", "does not fit its !! tag"),
        ("label: !!timestamp soon", "does not fit its !! tag"),
        ("triagers: &self [*self]", "not valid YAML"),
        pytest.param(f"{NESTED_ALIASES}max_matches: *a6", "with its aliases written out", id="aliases"),
        pytest.param("[" * 5000, "not valid YAML", id="deep"),
        pytest.param("#" * 300_000, "over 200,000 characters", id="long"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ConfigError) as caught:
        parse_config(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [b"mode: off", b"\xef\xbb\xbfMode: OFF\r\n\r\n", "mode: 'off'\nlabel:\n".encode("utf-16"), "\ufeffmode: off"],
)
def test_a_file_as_people_save_it(text):
    assert parse_config(text) == Config(mode="off")


def test_an_alias_repeats_a_list():
    assert parse_config("triagers: &team [ann]\nignore: {authors: *team}").ignore.authors == {"ann"}


def test_a_pattern_that_never_ends_costs_only_itself():
    config = parse_config("known_issues: [{pattern: '(a|aa)+$', advice: slow}, {pattern: 'b!', advice: quick}]")
    assert [known.advice for known in config.advice_for("", "a" * 200 + "b!")] == ["quick"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ("mode: off", "the mode is off"),
        ("mode: commands only", "commands-only"),
        ("mode: dry run", "dry run"),
        ("ignore: {authors: '@Triager'}", "its author"),
        ("ignore: {roles: [triage]}", "its author's role"),
        ("ignore: {labels: [Question]}", "its labels"),
        ("ignore: {titles: ['(?i)^PREVIEW']}", "its title"),
        ("only_labels: [bug]", "only_labels"),
    ],
)
def test_settings_that_silence(bot, repo, github, settings, reason):
    repo.settings = settings
    number = bot.send(repo.open(*WATCHER_REPORT, by="triager", labels=[{"name": "question"}]))
    assert reason in bot.answer(number).silence
    assert github.writes == []


def test_wording_label_and_limits(bot, repo):
    repo.settings = "{opening: 'Seen before?', footer: '', label: maybe duplicate, max_workarounds: 0}"
    number = bot.send(repo.open(*WATCHER_REPORT))
    assert repo.answer(number).splitlines()[1] == "Seen before?"
    assert "workaround" not in repo.answer(number)
    assert "not-duplicate" not in repo.answer(number)
    assert repo.issues[number]["labels"] == [{"name": "maybe duplicate"}]
    bot.send(repo.say(number, "/not-duplicate", "reporter"))
    assert repo.issues[number]["labels"] == []


def test_a_title_pattern_that_never_ends_is_skipped(bot, repo):
    repo.settings = "ignore: {titles: ['^(a|aa)+$', '^Skip']}"
    assert repo.answer(bot.send(repo.open("a" * 200 + "!", WATCHER_REPORT[1])))
    assert not repo.answer(bot.send(repo.open("Skip this", WATCHER_REPORT[1], by="another")))


def test_closed_candidates_only(bot, repo):
    repo.settings = "open_candidates: false"
    body = repo.answer(bot.send(repo.open(*WATCHER_REPORT)))
    assert "- [#7]" in body
    assert "- [#3]" not in body


def test_a_known_issue_speaks_with_no_match(bot, repo):
    repo.settings = "known_issues: [{pattern: '(?i)welsh', advice: See **the wiki**., link: 'https://example.com/w'}]"
    assert "([more](https://example.com/w)). See **the wiki**." in repo.answer(bot.send(repo.open(*UNRELATED_REPORT)))


def test_the_last_good_settings_stay_and_status_names_the_mistake(bot, repo):
    repo.settings = "opening: Seen before?"
    bot.sync()
    repo.settings = "openning: Hello"
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, "/seenit status", "triager"))
    assert "Seen before?" in repo.answer(number)
    assert "openning is not a setting" in repo.replies(number)[0]

    repo.settings = None
    assert "This may already be reported" in repo.answer(bot.send(repo.open(*WATCHER_REPORT, by="another")))
    assert bot.repository().settings_error is None


def test_unreadable_settings_mean_a_dry_run(bot, repo, github):
    repo.settings_forbidden = True
    answer = bot.answer(bot.send(repo.open(*WATCHER_REPORT)))
    assert answer.body
    assert "not allowed to read .github/seenit.yml" in answer.silence
    assert github.writes == []
    bot.send(repo.say(answer.number, "/duplicate #3\n/seenit status", "triager"))
    assert "Mode: dry run" in repo.replies(answer.number)[0]
    assert "runs dry until it may read the file" in repo.replies(answer.number)[0]
    assert repo.issues[answer.number]["state"] == "open"


def test_settings_that_were_never_good_do_not_mean_the_defaults(make_bot, repo):
    repo.settings = "mode: off\nlable: x"
    bot = make_bot()
    bot.sync()
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, "/seenit status", "triager"))
    assert repo.answer(number) is None
    assert "lable is not a setting" in repo.replies(number)[0]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("only_labels: bug, crash", "write a list"),
        ("ignore:\n  titles: ['^[RFC]']", r"write \[ and \]"),
        ("ignore.titles: [RFC]", "write `ignore:`, and `titles:` indented"),
    ],
)
def test_a_likely_slip_gets_advice(text, advice):
    with pytest.raises(ConfigError) as raised:
        parse_config(text)
    assert advice in str(raised.value)
