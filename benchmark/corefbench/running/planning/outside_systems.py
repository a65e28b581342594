"""The systems that `--predictions` names, each with its files matched to the datasets."""

from collections.abc import Iterator
from pathlib import Path

from corefbench.data.prediction import Output
from corefbench.errors import CorefbenchError, unknown
from corefbench.formats.reading import Reading
from corefbench.running.planning.outside import read_predictions
from corefbench.running.planning.splits import PlannedDataset
from corefbench.running.planning.systems import PlannedSystem
from corefbench.store.contents import digest
from corefbench.store.record import SystemRecord


def outside_systems(
    files: dict[str, str],
    datasets: list[PlannedDataset],
    taken: list[str],
    reading: dict[str, Reading],
) -> Iterator[PlannedSystem]:
    by_name = {dataset.name: dataset for dataset in datasets}
    plain = [dataset for dataset in datasets if not dataset.gold_mentions] or datasets
    ready: dict[str, dict[str, Output]] = {}
    paths: dict[str, list[str]] = {}
    for label, file in files.items():
        name, at, dataset = label.partition("@")
        if name in taken:
            raise CorefbenchError(f"the name {name!r} is taken by a system; give {file} another")
        if not at and len(plain) > 1:
            raise CorefbenchError(
                f"say which dataset {file} answers: name one in --datasets, or write "
                f"--predictions {name}@{plain[0].name}={file}"
            )
        if at and dataset not in by_name:
            raise unknown("dataset of this run", dataset, by_name)
        answered = by_name[dataset] if at else plain[0]
        if not name or answered.name in ready.setdefault(name, {}):
            raise CorefbenchError(f"--predictions {label}={file} needs a name of its own")
        ready[name][answered.name] = read_predictions(
            Path(file).expanduser(), answered, reading[name]
        )
        paths.setdefault(name, []).append(file)
    for name, predictions in ready.items():
        record = SystemRecord(
            name=name,
            source=", ".join(paths[name]),
            summary=f"Predictions from {', '.join(paths[name])}.",
            pretrained_on="data that its file does not name",
            deterministic=True,
            sha256=digest(predictions),
        )
        yield PlannedSystem(record, ready=predictions)
