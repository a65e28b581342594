"""What a reader must know of how the run went: its split, and what was lost or changed."""

from collections.abc import Iterator

from corefbench.reporting.blocks import listed
from corefbench.store.record import RunRecord


def split_note(record: RunRecord) -> str:
    """Empty for the test split."""
    split = record.datasets[0].split
    if split == "test":
        return ""
    name = "development" if split == "dev" else split
    note = f"These scores are on the {name} split (--split {split}), and are not test results."
    if held_out := [dataset.name for dataset in record.datasets if dataset.held_out]:
        note += f" For {listed(held_out)}, that is the last tenth of the training split."
    return note


def run_notes(record: RunRecord) -> Iterator[str]:
    for name, error in record.failed_datasets.items():
        yield f"Nothing is scored on {name}: {error}"
    for trained in record.systems:
        for dataset, share in trained.seen.items():
            if share:
                yield f"{trained.name} was trained on {share:.3g}% of {dataset}'s scored documents."
    changed = {job.system: job.changed[0] for job in record.jobs if job.changed}
    for system, file in changed.items():
        yield f"{file} changed while {system} ran, so its scores may mix two versions."
