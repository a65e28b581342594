"""Which papers' figures and claims a run is set beside."""

from corefbench.running.settings import read_suite, suite_names
from corefbench.store.papers import Paper
from corefbench.store.record import RunRecord


def papers_for(record: RunRecord, own: Paper | None = None) -> list[Paper]:
    """The run's own suite's, and every built-in suite's, that speak of one of its systems."""
    found = [*(read_suite(name).paper for name in suite_names()), own]
    # The built-in figures are for --systems too, and an edited copy of a suite replaces them.
    by_name = {paper.name: paper for paper in found if paper}
    systems = {system.name for system in record.systems if not system.aside}
    return [paper for paper in by_name.values() if paper.systems & systems]
