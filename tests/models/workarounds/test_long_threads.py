from dataclasses import replace

from models.policy import Corrections
from models.workarounds import find_workarounds, suggestions
from tests.support import make_comment, make_issue

ADVICE = "As a workaround, set `cache.enabled = false` in `config.toml` and restart. That fixed it for me."


def long_thread(*last):
    chatter = [make_comment(f"Same here, on machine {n}.") for n in range(suggestions.LONG_THREAD)]
    return make_issue(1, "It crashes at the start", comments=[*chatter, *last])


def test_a_long_thread_is_read_once_until_it_changes(monkeypatch):
    readings, thread_of = [], suggestions.thread_of
    monkeypatch.setattr(suggestions, "thread_of", lambda *a, **k: readings.append(a) or thread_of(*a, **k))
    issue = long_thread(make_comment(ADVICE))
    first = find_workarounds(issue)
    assert ["cache.enabled" in each.text for each in first] == [True]
    assert find_workarounds(replace(issue)) == first
    assert find_workarounds(issue, Corrections(banned=frozenset({first[0].url}))) == []
    assert len(readings) == 1

    hidden = replace(issue, comments=(*issue.comments[:-1], replace(issue.comments[-1], hidden=True)))
    assert find_workarounds(hidden) == []
