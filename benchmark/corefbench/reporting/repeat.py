"""A run that repeats the last one in its folder takes that one's report, and scores nothing."""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import orjson

from corefbench.plugins.registry import MEASURES
from corefbench.reporting.provenance import effort
from corefbench.scoring.results import results_json, run_json
from corefbench.scoring.scores import Scores
from corefbench.store import derived
from corefbench.store.contents import absolute, digest
from corefbench.store.folder import REPORT
from corefbench.store.record import MeasureRecord, Run

_EFFORT: Any = {"seconds": True, "workers": True, "machine": True, "jobs": {"__all__": {"reused"}}}
"""What a repeat changes in the record. In the report, only `effort` may speak of these."""


@dataclass(frozen=True)
class Rendered:
    """All that a run writes and prints about its scores."""

    files: dict[str, bytes]
    results: dict[str, Any]
    summary: str

    @classmethod
    def of(cls, scores: Scores) -> "Rendered":
        from corefbench.reporting.report import report_files
        from corefbench.reporting.terminal import terminal_summary

        results = orjson.loads(orjson.dumps(results_json(scores)))
        return cls(report_files(scores), results, terminal_summary(scores))


def render_once(run: Run, folder: Path, score: Callable[[], Scores]) -> Rendered:
    """For a run whose datasets bring no measure. Like `score`, it fills in the run's measures."""
    record, name, key = run.record, digest(absolute(folder)), _key(run)
    if key is None:
        return Rendered.of(score())
    match derived.find(derived.REPORTS, name):
        case (known, parts, measures, said) if known == key:
            record.measures = list(map(MeasureRecord.model_validate_json, measures))
            last = Rendered(*parts)
            files = _reworded(last.files, said, effort(record))
            return replace(last, files=files, results=last.results | {"run": run_json(record)})
    new = Rendered.of(score())
    # A measure may have failed for want of memory.
    if not any(measure.error for measure in record.measures):
        measures = [measure.model_dump_json() for measure in record.measures]
        parts = new.files, new.results, new.summary
        derived.keep(derived.REPORTS, name, (key, parts, measures, effort(record)))
    return new


def _key(run: Run) -> str | None:
    if not all(map(MEASURES.is_built_in, MEASURES.names())):
        # Nothing records what another package's measure depends on.
        return None
    return derived.key_of(
        run.record.model_dump_json(exclude=_EFFORT),
        digest({name: hashlib.sha256(packed).hexdigest() for name, packed in run.contents.items()}),
        # A terminal's summary has bold type.
        sys.stdout.isatty(),
        packages=[MEASURES.load(name).__module__ for name in MEASURES.names()],
    )


def _reworded(files: dict[str, bytes], old: str, new: str) -> dict[str, bytes]:
    """With one paragraph of the main page in the place of another."""
    from corefbench.reporting import markdown
    from corefbench.reporting.explorer import page

    def swap(name: str, content: bytes) -> bytes:
        if render := {REPORT: markdown.paragraph, page.EXPLORER: page.paragraph}.get(name):
            return content.replace(render(old).encode(), render(new).encode())
        return content

    return {name: swap(name, content) for name, content in files.items()}
