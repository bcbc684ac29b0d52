import pytest

from bot.settings.repository import Config, parse_config
from tests.harness import WATCHER_REPORT, number_of

SHARED = "{opening: Seen in our projects, label: maybe, ignore: {authors: [ann], labels: [question]}}"


@pytest.fixture
def shared(github):
    repository = github.add("example/.github", installation_id=None)
    repository.settings = SHARED
    return repository


@pytest.mark.parametrize(
    ("own", "whole"),
    [
        ("", SHARED),
        ("Label: other", SHARED.replace("maybe", "other")),
        ("label:", SHARED.replace("label: maybe, ", "")),
        ("ignore: {authors: [bo]}", SHARED.replace("ann", "bo")),
        ("ignore:", "{opening: Seen in our projects, label: maybe}"),
    ],
)
def test_a_repositorys_own_file_overrides_key_by_key(own, whole):
    assert parse_config(own).over(parse_config(SHARED)).model_dump() == parse_config(whole).model_dump()


def test_every_key_may_be_left_empty():
    empty = "".join(f"{key}:\n" for key in Config.model_fields)
    assert parse_config(empty).over(parse_config(SHARED)).model_dump() == Config().model_dump()


def test_an_app_reads_it_without_being_installed_there(make_bot, as_app, repo, shared):
    repo.settings = "label: our own"
    bot = make_bot(**as_app)
    bot.sync()
    number = bot.send(repo.open(*WATCHER_REPORT))
    assert repo.answer(number).splitlines()[1] == "Seen in our projects"
    assert repo.issues[number]["labels"] == [{"name": "our own"}]


def test_the_action_reads_it(action, repo, shared):
    action(event := repo.open(*WATCHER_REPORT))
    assert "Seen in our projects" in repo.answer(number_of(event))


@pytest.mark.parametrize("is_private", [True, False])
def test_a_private_one_serves_only_private_repositories(shared, bot, repo, seenit, is_private):
    shared.private, repo.private = True, is_private
    assert ("Seen in our projects" in repo.answer(bot.send(repo.open(*WATCHER_REPORT)))) == is_private
    assert ("it serves only private ones" in " ".join(seenit("doctor").output.split())) != is_private


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_that_config_check_passes_is_used(shared, bot, repo, seenit, tmp_path, encoding):
    shared.settings = "opening: Déjà vu\r\nlabel: maybe\r\n".encode(encoding)
    (tmp_path / "seenit.yml").write_bytes(shared.settings)
    seenit("config", "check", tmp_path / "seenit.yml")
    assert repo.answer(bot.send(repo.open(*WATCHER_REPORT))).splitlines()[1] == "Déjà vu"


def test_a_renamed_one_no_longer_counts(shared, bot, repo):
    shared.rename("example/attic")
    assert "This may already be reported" in repo.answer(bot.send(repo.open(*WATCHER_REPORT)))


def test_a_refusal_keeps_the_last_one_and_stops_nothing(shared, bot, repo, seenit):
    assert "starts from the settings in example/.github" in " ".join(seenit("doctor").output.split())
    shared.settings_forbidden = True
    assert "Seen in our projects" in repo.answer(bot.send(repo.open(*WATCHER_REPORT)))
    assert "To share settings" in " ".join(seenit("doctor").output.split())


def test_a_mistake_in_it_is_named_and_the_repositorys_own_file_still_counts(shared, bot, repo):
    shared.settings, repo.settings = "openning: Hello", "footer: Ours."
    number = bot.send(repo.open(*WATCHER_REPORT))
    bot.send(repo.say(number, "/seenit status", "triager"))
    assert "Seen in our projects" in repo.answer(number)
    assert repo.answer(number).endswith("Ours.")
    assert "example/.github, openning is not a setting" in repo.replies(number)[0]


def test_one_that_was_never_good_does_not_mean_the_defaults(make_bot, repo, shared):
    shared.settings = "mode: off\nlable: x"
    bot = make_bot()
    bot.sync()
    assert repo.answer(number := bot.send(repo.open(*WATCHER_REPORT))) is None
    assert bot.answer(number).silence == "the settings file has a mistake"
    assert "seenit only obeys commands" in bot.repository().settings_error


@pytest.mark.parametrize("mode", ["off", "dry-run"])
def test_a_mistake_in_a_repositorys_first_file_does_not_switch_seenit_on(make_bot, github, repo, shared, mode):
    shared.settings, repo.settings = f"mode: {mode}", "lable: x"
    bot = make_bot()
    bot.sync()
    bot.send(repo.say(bot.send(repo.open(*WATCHER_REPORT)), "/similar", "triager"))
    assert github.writes == []


def test_doctor_goes_by_the_shared_file_as_it_is_now(shared, bot, repo, seenit):
    shared.settings = "also_search: [example/kettle]\nanswer_discussions: [Support]"
    findings = " ".join(seenit("doctor", fails=True).output.split())
    assert "does not search example/kettle" in findings
    assert "has no category support" in findings
