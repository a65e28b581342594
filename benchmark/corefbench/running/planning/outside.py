"""`--predictions`: output that was made elsewhere."""

import logging
from pathlib import Path

from corefbench.data.annotation import Example
from corefbench.data.documents import Span
from corefbench.data.prediction import Output, Prediction
from corefbench.errors import CorefbenchError
from corefbench.formats import gap
from corefbench.formats.files import read_response
from corefbench.formats.pairing import NothingInCommon
from corefbench.formats.reading import AS_WRITTEN, Reading
from corefbench.formats.textfile import read_text
from corefbench.plugins.contract import check_output
from corefbench.running.planning.splits import PlannedDataset


def read_predictions(path: Path, dataset: PlannedDataset, reading: Reading = AS_WRITTEN) -> Output:
    """The file answers the whole test split, or just the part that `--limit` leaves."""
    text = read_text(path)
    if gap.recognise_answers(text) and not gap.recognise(text):
        return check_output(_gap_answers(text, path, dataset), dataset.test.split, "question")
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


def _gap_answers(text: str, path: Path, dataset: PlannedDataset) -> list[Prediction]:
    examples = dataset.test.split.examples
    if not examples or not all("GAP answer" in gold.slices for _, gold in examples):
        raise CorefbenchError(f"{path} holds answers to GAP, and {dataset.name} is not GAP data")
    answers = gap.read_answers(text, str(path))
    missing = [question.id for question, _ in examples if question.id not in answers]
    if len(missing) == len(examples):
        raise CorefbenchError(f"{path}: none of its IDs is in {dataset.name}, such as {missing[0]}")
    extra = answers.keys() - {question.id for question, _ in dataset.whole_test.examples}
    for ids, fault in [
        (missing, "are missing and count as failed"),
        (extra, "are not in the data"),
    ]:
        if ids:
            logging.getLogger("corefbench").warning(
                "%s: %d IDs, such as %s, %s", path, len(ids), min(ids), fault
            )
    return [_gap_prediction(e, answers.get(e.question.id, (None, None))) for e in examples]


def _gap_prediction(example: Example, answer: tuple[bool | None, bool | None]) -> Prediction:
    if None in answer:
        # The official rules still count the readable half.
        return Prediction(error="no TRUE or FALSE for it in the file", choices=answer)
    anaphor, gold = example.question.anaphor, example.gold
    names: list[Span] = list(gold.rivals)
    for antecedent in set(gold.chain) - {anaphor}:
        names.insert("AB".index(gold.slices["GAP answer"]), antecedent)
    linked = [name for name, said in zip(names, answer, strict=True) if said]
    return Prediction([[anaphor, *linked]])
