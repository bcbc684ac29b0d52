"""The rows that `--json` writes. docs/cli.md lists their keys, and scripts depend on them."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from bot.web.problem_wording import title_of
from models.problems.backlog.rows import Row
from models.problems.recurring import RecurringError
from models.secrets import mask_secrets
from models.verdict import Match, Verdict, Workaround


def verdict_json(verdict: Verdict, comment: str | None, repository: str) -> dict[str, Any]:
    return {
        "number": verdict.number,
        "errors": [{"text": text} for text in verdict.errors],
        "error_file": verdict.error_file,
        "matches": [
            _match_json(match) | {"repository": match.repository or repository} for match in verdict.considered
        ],
        "workarounds": list(map(workaround_json, verdict.quoted)),
        "comment": comment,
        "silence": None if comment else verdict.silence,
    }


def _match_json(match: Match) -> dict[str, Any]:
    keys = ("number", "url", "title", "same_error", "outcome", "left_out", "earlier_reporters", "may_be_regression")
    fix = asdict(match.fix) if match.fix else None
    return _attributes(match, keys) | {"confidence": round(match.confidence, 4), "fix": fix, "kind": match.kind}


def error_json(error: RecurringError) -> dict[str, Any]:
    return {
        "text": error.text,
        "count": len(error.issues),
        "first_seen": error.first_seen.isoformat(),
        "last_seen": error.last_seen.isoformat(),
        "issues": [issue.number for issue in error.issues],
        "workarounds": [workaround_json(error.workaround)] if error.workaround else [],
        "lead": error.lead.entry.number,
        "title": mask_secrets(error.lead.entry.title),
        "outcome": error.lead.entry.outcome,
        "fix": asdict(error.fix) if error.fix else None,
        "may_be_regression": error.lead.regression_of is not None,
        "duplicate_of": str(error.marked_elsewhere.original) if error.marked_elsewhere else None,
    }


def backlog_json(row: Row) -> dict[str, Any]:
    evidence = [
        {
            "number": member.entry.number,
            "title": title_of(member.entry),
            "confidence": round(member.evidence.confidence, 4),
            "shared_error": member.evidence.shared_error,
            "shared_terms": member.evidence.shared_terms,
        }
        for member in row.members
    ]
    return {
        "kind": row.kind,
        "lead": row.lead.number,
        "issues": sorted(member.entry.number for member in row.members),
        "confidence": round(row.confidence, 4),
        "title": title_of(row.lead),
        "url": row.lead.url,
        "evidence": evidence,
    }


def workaround_json(found: Workaround) -> dict[str, Any]:
    return _attributes(found, ("url", "text", "confirmed", "failed", "caution", "unchecked"))


def _attributes(record: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
