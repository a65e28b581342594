"""`--predictions`: output that was made elsewhere."""

from pathlib import Path

from corefbench.data.prediction import Output, Prediction
from corefbench.errors import CorefbenchError
from corefbench.formats import gap_answers
from corefbench.formats.files import read_response
from corefbench.formats.pairing import NothingInCommon
from corefbench.formats.reading import AS_WRITTEN, Reading
from corefbench.formats.textfile import read_text
from corefbench.plugins.contract import check_output
from corefbench.running.planning.splits import PlannedDataset


def read_predictions(path: Path, dataset: PlannedDataset, reading: Reading = AS_WRITTEN) -> Output:
    """The file answers the whole test split, or just the part that `--limit` leaves."""
    text = read_text(path)
    if gap_answers.recognise(text):
        examples, needed = dataset.whole_test.examples, len(dataset.test.split.examples)
        answers = gap_answers.predictions(text, str(path), dataset.name, examples, needed)
        return check_output(answers, dataset.test.split, "question")
    return check_output(_chains(path, dataset, reading), dataset.test.split, "document")


def _chains(path: Path, dataset: PlannedDataset, reading: Reading) -> list[Prediction]:
    documents = dataset.whole_test.documents
    needed = len(dataset.test.split.entries)
    try:
        responses = read_response(path, dataset.whole_test.entries, needed, reading)
    except NothingInCommon:
        responses = []
    if all(response.error for response in responses):
        raise CorefbenchError(
            f"{path}: it has no test document of {dataset.name}, such as {documents[0].id}"
        )
    return responses
