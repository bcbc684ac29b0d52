from dataclasses import replace

import pytest

from models.evaluation.backtest import replay
from models.policy import Corrections, Pin, Policy
from models.request import Purpose, Request
from models.training import build_index
from models.triage import triage
from tests.support import day, invented_tracker, make_comment, make_issue
from training_data.history import as_of

LOG = "```\nError: loading theme: template kettle_footer refers to itself\n```"
ADVICE = "As a workaround, set `footer: none` in the config file. That fixed it for me."
ANSWER = Request(Purpose.ANSWER)
OTHERS = invented_tracker(60)


def report(number, *said, version=None, **fields):
    form = f"### Widget version\n\n{version}\n\n### Log\n\n" if version else ""
    url, when = make_issue(number).url, fields.get("closed_at", day(number + 0.5))
    comments = [
        make_comment(body, "maintainer", url=f"{url}#issuecomment-{place}", created_at=when)
        for place, body in enumerate(said)
    ]
    return make_issue(number, "Help", form + LOG, comments, **fields)


def fixed(number, on):
    return report(number, "Fixed by #900, released in v2.1.0.", closed_at=day(on), closed_by="maintainer")


def given_up(number):
    return report(number, closed_at=day(number + 0.5), closed_by=f"reporter-{number}")


def verdict_for(issue, *known, others=OTHERS, request=ANSWER, **options):
    threads = {each.number: each for each in (*others, *known)}
    return triage(issue, build_index(threads.values), threads.get, request=request, **options)


def leads(*arguments, **options):
    return [match.number for match in verdict_for(*arguments, **options).listed]


PINNED = Corrections(pins={103: (Pin(f"{make_issue(103).url}#issuecomment-0", day(105)),)})


@pytest.mark.parametrize(
    ("known", "corrections", "lead"),
    [
        ([fixed(101, 105), report(102), report(103)], Corrections(duplicates={102: 103}), 103),
        ([report(101), report(102), report(103, "Look at the footer.")], PINNED, 103),
        ([report(101), fixed(102, 105), report(103)], Corrections(), 102),
        ([report(101), report(102, ADVICE), report(103)], Corrections(), 102),
        ([given_up(101), report(102), report(103)], Corrections(), 102),
        ([given_up(101), given_up(102), given_up(103)], Corrections(), 101),
    ],
    ids=["marks", "a pin", "a fix", "a workaround", "the oldest open", "the oldest"],
)
def test_the_order_of_the_lead(known, corrections, lead):
    [match] = verdict_for(report(110), *known, corrections=corrections).listed
    assert (match.number, match.earlier_reporters) == (lead, 3)


def test_a_report_is_never_pointed_to_itself_or_to_a_later_one():
    burst = [report(101), report(102), report(103, ADVICE), fixed(104, 106)]
    assert [leads(each, *burst) for each in burst] == [[], [101], [101], [103]]


def test_prose_that_names_the_symbol_is_pointed_to_the_lead():
    prose = make_issue(110, "No site", "It crashes, and complains about kettle_footer.")
    [match] = verdict_for(prose, report(101), report(102)).listed
    assert (match.number, match.shared_symbol) == (101, "kettle_footer")


def test_on_a_large_tracker_one_earlier_report_of_a_symbol_may_be_chance():
    prose = make_issue(710, "No site", "After the holidays my blog crashes at dawn, mumbling of kettle_footer.")
    others = invented_tracker(600)
    assert leads(prose, report(701), others=others) == []
    assert leads(prose, report(701), report(702), others=others) == [701]


@pytest.mark.parametrize(("filed", "lead"), [(710, 701), (800, 702)], ids=["in the same days", "months later"])
def test_a_report_that_reads_like_one_member_is_led_only_to_those_of_that_ones_season(filed, lead):
    title = "Translated menus vanish from nested galleries"
    story = "Translated menus vanish whenever nested galleries are published from a draft branch."
    member = make_issue(702, title, f"{story}\n\n{LOG}", created_at=day(filed))
    known, others = (report(701), member), invented_tracker(600)
    assert leads(make_issue(810, title, story), *known, others=others, policy=Policy(eagerness="eager")) == [lead]
    assert leads(report(810), *known, others=others) == [701]


def test_workarounds_are_pooled_however_many_reports_repeat_one():
    rare = "As a workaround, delete the cache folder and restart with `--no-themes`."
    burst = [
        report(number, *[rare] if number == 180 else [ADVICE] if number < 120 else [], created_at=day(100))
        for number in range(101, 200)
    ]
    assert {each.text for each in verdict_for(report(200), *burst).workarounds} == {ADVICE, rare}


@pytest.mark.parametrize(
    ("version", "has_the_fix"), [("2.0.3", False), ("2.1.0", True), ("2.10.0", True), ("latest", None), (None, None)]
)
def test_the_reporters_version_is_compared_with_the_fix(version, has_the_fix):
    [match] = verdict_for(report(110, version=version), fixed(101, 105), report(102)).listed
    assert (match.number, match.has_the_fix, match.may_be_regression) == (101, has_the_fix, bool(has_the_fix))


@pytest.mark.parametrize(
    ("version", "lead", "outlived"), [("2.0.3", 101, None), (None, 101, None), ("2.1.1", 107, 101)]
)
def test_a_regression_leads_only_reports_that_have_the_fix(version, lead, outlived):
    known = fixed(101, 105), report(106, version="2.0.0"), report(107, version="2.1.0")
    [match] = verdict_for(report(110, version=version), *known).listed
    assert (match.number, match.regression_of) == (lead, outlived)


def test_an_issue_closed_before_it_was_filed_does_not_outlive_its_own_fix():
    imported = replace(fixed(101, 100), body=report(101, version="2.1.0").body)
    [match] = verdict_for(report(110, version="2.1.1"), imported).listed
    assert (match.number, match.regression_of) == (101, None)


FORM = "### What went wrong\nA clear account of the fault.\n\n### Logs\n_No response_\n\n- [x] I have read the manual"
TASK = "The module {0} still calls the old client. Move {0} over, then delete its shim and update the changelog."


@pytest.mark.parametrize("purpose", [Purpose.ANSWER, Purpose.INSIST])
@pytest.mark.parametrize(
    "texts",
    [
        [("Bug", "")] * 3,
        [("[Bug]: ", FORM)] * 3,
        [(f"Migrate {name} to the new API", TASK.format(name)) for name in ("billing", "search", "exports")],
    ],
    ids=["stock titles", "unfilled templates", "sub-tasks"],
)
def test_nothing_in_common_is_not_a_problem(texts, purpose):
    *earlier, new = (make_issue(number, *text) for number, text in enumerate(texts, 101))
    verdict = verdict_for(new, *earlier, request=Request(purpose))
    assert verdict.candidates[0] in (101, 102)
    assert verdict.listed == ()


def test_the_backtest_knows_nothing_of_what_became_of_a_problem():
    def later(issue, body, author, on):
        return replace(issue, comments=(*issue.comments, make_comment(body, author, created_at=day(on))))

    issues = [
        *OTHERS,
        given_up(61),
        report(62),
        later(report(63), ADVICE, "maintainer", 65.5),
        later(make_issue(64, "No site", "It is down."), LOG, "reporter-64", 66.5),
        fixed(65, 67.5),
        later(report(66, closed_at=day(69.5)), "Duplicate of #62", "maintainer", 69.5),
        *(report(number, version="2.0.0") for number in (67, 68, 69, 70)),
    ]
    whole = [row.verdict for row in replay(issues, since=day(62))]
    assert [verdict.listed[0].number for verdict in whole if verdict.listed] == [61, 62, 62, 63, 63, 65, 65, 62]
    for verdict in whole:
        past = [as_of(issue, verdict.created_at) for issue in issues if issue.number <= verdict.number]
        assert [row.verdict for row in replay(past, since=verdict.created_at)] == [verdict]
