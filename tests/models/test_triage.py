import io
import json
import zipfile
from dataclasses import replace

import pytest

from models.matching.storage import ModelFormatError, load_model, save_model
from models.outcome import fix_of, outcome_of
from models.policy import Policy
from models.problems.recurring import recurring_errors
from models.request import Purpose, Request
from models.training import build_index
from models.triage import triage
from models.verdict import Fix
from tests.support import day, make_comment, make_issue
from training_data import sample
from training_data.github_json import parse_issue

LOG = "```\nError: loading theme: template kettle_footer refers to itself\n```"
SAMPLE = [replace(parse_issue(data), url=make_issue(data["number"]).url) for data in sample.history(day(20))]


def verdict_for(issue, *earlier, **options):
    threads = {each.number: each for each in (*SAMPLE, *earlier)}
    return triage(issue, build_index(threads.values), threads.get, **options)


def listed(*arguments, **options):
    return [match.number for match in verdict_for(*arguments, **options).listed]


def test_a_shared_root_error_is_enough_on_a_tracker_of_one():
    earlier = make_issue(1, "Theme", LOG)
    verdict = triage(make_issue(2, "Help", f"I get this:\n{LOG}"), build_index(lambda: [earlier]), {1: earlier}.get)
    assert [(match.number, match.same_error) for match in verdict.listed] == [(1, True)]


def test_an_error_with_no_failing_word_is_known_by_its_earlier_report():
    line = "The kettle daemon has yet to publish its brewing schedule"
    earlier = make_issue(30, "Startup", f"It stops with the following error:\n\n{line}")
    [match] = verdict_for(make_issue(31, "Help", f"Hello!\n\n{line}\n\nThanks"), earlier).listed
    assert (match.number, match.shared_error) == (30, line)


def test_later_reports_in_a_burst_do_not_make_an_error_common():
    burst = [make_issue(number, "Help", LOG) for number in range(31, 45)]
    assert listed(burst[0], make_issue(30, "Footer", LOG), *burst, request=Request(Purpose.ANSWER)) == [30]


def test_reports_of_one_error_are_listed_once():
    discussed = make_issue(30, "Footer", f"Since the upgrade:\n{LOG}", [make_comment("Looking into it.")])
    assert listed(make_issue(40, "Help", LOG), discussed, make_issue(31, "Help", LOG)) == [30]


def test_an_empty_tracker():
    assert triage(make_issue(1, "Help", LOG), build_index(list), {}.get).silence == "no earlier issue resembles it"


def test_an_error_that_half_the_tracker_prints_proves_nothing():
    crowd = [make_issue(number, f"Problem {number}", LOG) for number in range(30, 45)]
    assert not any(match.same_error for match in verdict_for(make_issue(50, "Help", LOG), *crowd).matches)


def test_the_same_log_with_another_root_error_is_left_out():
    log = "```\nreading fern_config\ncopying moss_assets\nrendering lichen_pages\nError: rendering: {}\n```"
    earlier = make_issue(30, "Cannot publish", log.format("certificate has expired yesterday"))
    verdict = verdict_for(
        make_issue(31, "Help", log.format("disk quota exceeded for volume")), earlier, policy=Policy("eager")
    )
    assert (verdict.candidates[0], verdict.listed) == (30, ())


@pytest.mark.parametrize(
    ("earlier", "new"),
    [
        ("导出的图片在深色模式下显示为空白", "深色模式下导出图片是空白的"),
        ("検索結果のページ送りが動作しない", "検索結果でページ送りが動かない"),
        ("Échec de la génération du résumé détaillé", "echec generation resume detaille"),
    ],
)
def test_other_scripts_match(earlier, new):
    assert listed(make_issue(31, new, new), make_issue(30, earlier, earlier)) == [30]


def test_what_the_reporter_knows_is_left_out():
    earlier = make_issue(30, "Footer loops", LOG, author="ann")
    assert listed(make_issue(31, "Again", f"Like #30:\n{LOG}"), earlier) == []
    assert listed(make_issue(31, "Again", f"Like #30:\n{LOG}"), earlier, request=Request(Purpose.ANSWER, [30])) == [30]
    assert listed(make_issue(31, "Header also has it", LOG, author="ann"), earlier) == []


def test_a_double_submission_counts():
    earlier = make_issue(30, "Footer loops", LOG, author="ann")
    assert listed(replace(earlier, number=31), earlier) == [30]


def test_a_strong_match_brings_no_weak_ones_and_never_the_issue_itself():
    verdict = verdict_for(SAMPLE[4], replace(SAMPLE[4], number=30, author="other"))
    assert [match.number for match in verdict.listed] == [30]
    assert len(verdict.matches) == 3
    assert SAMPLE[4].number not in [match.number for match in verdict.matches]


def test_a_group_is_shown_once_by_its_canonical_issue_even_a_newer_one():
    duplicate = make_issue(30, "Footer", LOG, [make_comment("Closing in favour of #31")], closed_at=day(32))
    assert listed(make_issue(40, "Help", LOG), duplicate, make_issue(31, "Detect cycles in templates")) == [31]


def test_a_templates_lines_are_learned():
    template = "I have searched the existing issues and read the wonderful troubleshooting guide\n"
    crowd = [make_issue(number, f"Topic{'x' * number}", template) for number in range(30, 40)]
    assert not set(verdict_for(make_issue(50, "Sitemap", template), *crowd).candidates) & set(range(30, 40))


def test_a_model_follows_edits_and_removals_and_survives_saving():
    threads = {issue.number: issue for issue in (*SAMPLE, make_issue(30, "Footer", LOG))}
    model, report = build_index(threads.values), make_issue(50, "Help", LOG)
    threads[30], threads[31] = make_issue(30, "Something else"), make_issue(31, "Loop", LOG)
    for issue in (threads[30], threads[31], make_issue(32, "Gone", LOG)):
        model.update(issue)
    model.remove(32)
    before, file = triage(report, model, threads.get), io.BytesIO()
    save_model(model, file)
    assert [match.number for match in before.listed] == [31]
    assert triage(report, load_model(file), threads.get).candidates == before.candidates


def test_a_model_of_another_format_is_refused():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 99}))
    with pytest.raises(ModelFormatError, match="format is 99"):
        load_model(file)


@pytest.mark.parametrize(
    ("fields", "said", "outcome", "fix"),
    [
        ({"closed_at": None}, ("Fixed in 2.0", "dev"), "open", None),
        ({}, ("Fixed by #40, released in v2.1.0.", "dev"), "completed", Fix(pull_request=40, version="v2.1.0")),
        ({}, ("This might be fixed by #40.", "dev"), "completed", None),
        ({}, ("Fixed in Python 3.12.", "dev"), "completed", None),
        ({"state_reason": "not_planned"}, ("No.", "dev"), "not_planned", None),
        ({"labels": ("wontfix",)}, ("No.", "dev"), "not_planned", None),
        ({"state_reason": "completed"}, ("Closing: there was no recent activity.", "stale[bot]"), "stale", None),
        ({"state_reason": "duplicate"}, ("Closing.", "dev"), "duplicate", None),
    ],
)
def test_outcomes(fields, said, outcome, fix):
    issue = make_issue(1, comments=[make_comment(*said, created_at=day(5))], **{"closed_at": day(5)} | fields)
    assert (outcome_of(issue), fix_of(issue)) == (outcome, fix)


def test_recurring_errors_come_most_frequent_first():
    threads = {issue.number: issue for issue in (*SAMPLE, *(make_issue(n, "Footer", LOG) for n in (30, 31, 32)))}
    found = list(recurring_errors(build_index(threads.values), threads.get))
    assert [[issue.number for issue in error.issues] for error in found] == [[30, 31, 32], [9, 11], [3, 7]]
    assert [bool(error.workaround) for error in found] == [False, True, True]
