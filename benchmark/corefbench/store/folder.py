"""A run's folder. It is read with suspicion, and written all at once."""

import contextlib
import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import orjson
import pydantic

from corefbench.data.annotation import Annotated, Split
from corefbench.data.prediction import Output, Per
from corefbench.errors import CorefbenchError, first_fault
from corefbench.formats import jsonl
from corefbench.plugins.contract import ContractError, OutputCheck
from corefbench.store import ownership, upgrade
from corefbench.store.ownership import RESULTS, locked
from corefbench.store.packing import decompress, unpack
from corefbench.store.record import FORMAT, DatasetRecord, JobRecord, Run, RunRecord

REPORT = "report.md"
RECORD = "predictions/run.json"
LOGS = "logs"
_SCRATCH = ".corefbench-"


def slug(name: str) -> str:
    """A file name for a user's name. Different names differ, even where case does not count."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
        return name
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    return f"{plain or 'x'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _test_file(dataset: DatasetRecord) -> str:
    return f"predictions/{slug(dataset.name)}/test.jsonl.gz"


def _job_file(job: JobRecord) -> str:
    return f"predictions/{slug(job.dataset)}/{slug(job.system)}.seed{job.seed}.json.gz"


def _log_file(job: JobRecord) -> str:
    return f"{LOGS}/{slug(job.dataset)}/{slug(job.system)}.seed{job.seed}.log"


def prediction_files(run: Run) -> dict[str, bytes]:
    record = run.record
    return {
        RECORD: record.model_dump_json(indent=1).encode(),
        **{_test_file(dataset): run.contents[dataset.test_sha256] for dataset in record.datasets},
        **{_job_file(job): run.contents[job.key] for job in record.jobs if job.status == "ok"},
        **{
            _log_file(job): job.output.encode(errors="replace") for job in record.jobs if job.output
        },
    }


@dataclass(frozen=True)
class _FolderRun(Run):
    """Its predictions are checked as they are unpacked to be scored, so each is read once."""

    folder: Path
    _checks: dict[tuple[str, Per], OutputCheck] = field(default_factory=dict)

    def output(self, job: JobRecord) -> Output:
        if stored := unpack(job.key, self.contents[job.key]):
            kind = job.dataset, stored.per
            if kind not in self._checks:
                self._checks[kind] = OutputCheck(self.tests[job.dataset], stored.per)
            with contextlib.suppress(ContractError):
                return self._checks[kind].checked(stored)
        raise _damaged(self.folder / _job_file(job))


def read_run(folder: Path) -> Run:
    """It may be a colleague's, so it is read as JSON alone, and its parts have to agree."""
    if not (folder / RECORD).is_file():
        raise CorefbenchError(f"{folder} holds no run's predictions: {RECORD} is missing")
    with locked(folder):
        record = _read_record(folder / RECORD)
        tests, contents, ours = {}, {}, ownership.listed(folder)
        for dataset in record.datasets:
            path = folder / _test_file(dataset)
            contents[dataset.test_sha256] = _read(path)
            tests[dataset.name] = _test_split(path, contents[dataset.test_sha256], dataset)
        for job in record.jobs:
            if _log_file(job) in ours:
                job.output = (folder / _log_file(job)).read_bytes().decode(errors="replace")
            if job.status == "ok":
                contents[job.key] = _read(folder / _job_file(job))
    upgrade.add_choices(record, tests)
    return _FolderRun(record, tests, contents, folder)


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise CorefbenchError(f"{path} is missing")
    return path.read_bytes()


def _damaged(path: Path) -> CorefbenchError:
    return CorefbenchError(f"{path} is damaged or from another run")


def _read_record(path: Path) -> RunRecord:
    try:
        raw = orjson.loads(path.read_bytes())
        if isinstance(raw, dict) and raw.get("format", FORMAT) not in (1, FORMAT):
            raise CorefbenchError(
                f"{path} has format {raw['format']!r:.20}; upgrade corefbench to open it"
            )
        record = RunRecord.model_validate(raw)
    except orjson.JSONDecodeError as error:
        raise CorefbenchError(f"{path}:{error.lineno}: damaged: {error.msg}") from None
    except pydantic.ValidationError as error:
        raise CorefbenchError(f"{path}: {first_fault(error)}") from None
    cells = [(s.name, d.name) for s in record.systems for d in record.datasets]
    jobs = {(job.system, job.dataset, job.seed) for job in record.jobs}
    if not cells or sorted(cells) != sorted({j[:2] for j in jobs}) or len(jobs) < len(record.jobs):
        raise CorefbenchError(
            f"{path}: damaged: its jobs are not those of its systems and datasets"
        )
    if not all(system.options.keys() >= set(system.changed) for system in record.systems):
        raise CorefbenchError(f"{path}: damaged: a changed option has no value")
    upgrade.mark_floors(record)
    return record


def _test_split(path: Path, packed: bytes, dataset: DatasetRecord) -> Split:
    lines = decompress(packed)
    if hashlib.sha256(lines).hexdigest() != dataset.test_sha256:
        raise _damaged(path)
    try:
        split = Split(tuple(jsonl.decode(orjson.loads(line)) for line in lines.splitlines()))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise _damaged(path) from error
    numbered = all(0 <= work < len(split.entries) for work in dataset.works)
    numbered &= len(dataset.works) in (0, len(split.entries))
    numbered &= all(len(values) == len(split.entries) for values in dataset.labels.values())
    if len(split.examples) != dataset.items or not numbered or not all(map(_fits, split.entries)):
        raise _damaged(path)
    return split


def _fits(entry: Annotated) -> bool:
    """Whether every span is inside its document."""
    chains = {id(gold.chain): gold.chain for _, gold in entry.examples}
    groups = [*entry.chains, *chains.values()]
    groups += [(question.anaphor, *gold.rivals) for question, gold in entry.examples]
    size = len(entry.document.tokens)
    return all(0 <= start < end <= size for group in groups for start, end in group)


def check_writable(folder: Path) -> None:
    """Refuse before the work starts, not after it."""
    with locked(folder):
        ownership.check(folder, (RESULTS, REPORT, RECORD))


def write_folder(folder: Path, files: Mapping[str, bytes], results: dict[str, object]) -> None:
    """Replace the earlier run. It stays whole until every new file is on the disk."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder) as alone:
            if alone:
                _clear_scratch(folder)
            ownership.check(folder, [*files, RESULTS])
            with tempfile.TemporaryDirectory(dir=folder, prefix=_SCRATCH) as scratch:
                _replace(folder, Path(scratch), files, results)
    except OSError as error:
        raise CorefbenchError(f"cannot write to {folder}: {error.strerror or error}") from error


def _replace(
    folder: Path, scratch: Path, files: Mapping[str, bytes], results: dict[str, object]
) -> None:
    listed, intact = ownership.listed(folder), ownership.intact(folder)
    checksums = {ownership.checksum(content) for content in files.values()}
    drafts = (scratch / str(number) for number in count())

    def draft(content: bytes) -> Path:
        path = next(drafts)
        path.write_bytes(content)
        return path

    def listing(names: Iterable[str], checksums: Iterable[str]) -> Path:
        ours = {"files": sorted({*names, RESULTS}), "checksums": sorted(checksums)}
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        return draft(orjson.dumps(results | ours, option=options))

    first = listing([*files, *listed], checksums | set(intact.values()))
    moves = {name: draft(content) for name, content in files.items()}
    last = listing(files, checksums)
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    # Claim old and new files first, so that after a kill at any point they are all ours.
    first.replace(folder / RESULTS)
    for name, source in moves.items():
        target = folder / name
        if name not in intact and target.exists() and target.read_bytes() != files[name]:
            ownership.set_aside(target)
        source.replace(target)
    for name in intact.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            (folder / name).parent.rmdir()
    last.replace(folder / RESULTS)


def _clear_scratch(folder: Path) -> None:
    """What a run left that was killed as it wrote."""
    for scratch in folder.glob(f"{_SCRATCH}????????"):
        with contextlib.suppress(OSError):
            if all(draft.name.isdigit() for draft in scratch.iterdir()):
                shutil.rmtree(scratch)
