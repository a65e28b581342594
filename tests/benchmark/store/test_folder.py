import contextlib
import json
from pathlib import Path

import pytest

import corefbench
from corefbench import CorefbenchError, Prediction, Span
from corefbench.data.prediction import Output
from corefbench.plugins.contract import ContractError, OutputCheck
from corefbench.store.packing import compress, pack, unpack

SILENT = "def predict(self, questions): return [Prediction() for _ in questions]"


@pytest.fixture
def run(plugin):
    mine = plugin("mine", SILENT)
    return lambda datasets="ds1": corefbench.run(
        systems=[mine], datasets=datasets, limit=10, out="out", debug=True, floors=False
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_report_is_rebuilt_from_the_folder_alone(run, workspace):
    folder = run().folder
    before = contents(folder)
    assert not (corefbench.cache_dir() / "store").exists()
    (workspace / "mine.py").unlink()
    (folder / "report.md").unlink()
    corefbench.report(folder)
    assert contents(folder) == before


def test_a_new_run_removes_our_old_files_and_keeps_the_users(run):
    folder = run("ds1").folder
    (folder / "figures" / "mine.svg").write_text("mine")
    run("ds2")
    assert not list(folder.rglob("ds1*"))
    assert (folder / "figures" / "mine.svg").read_text() == "mine"


@pytest.mark.parametrize("name", ["report.md", "results.json", "figures/scores.svg"])
def test_a_users_file_is_never_overwritten(run, name):
    path = Path("out", name)
    path.parent.mkdir(parents=True)
    path.write_text("{}")
    with pytest.raises(CorefbenchError, match="was not written by corefbench"):
        run()
    assert contents(Path("out")) == {path: b"{}"}


def test_the_list_of_our_files_has_no_say_outside_the_folder(run, workspace):
    listing = run().folder / "results.json"
    files = ["../mine.py", str(workspace / "mine.py")]
    earlier = json.loads(listing.read_text())
    listing.write_text(json.dumps(earlier | {"files": earlier["files"] + files}))
    run()
    assert (workspace / "mine.py").exists()


@pytest.mark.parametrize("name", ["run.json", "ds1/test.jsonl.gz", "ds1/mine.seed0.json.gz"])
def test_a_damaged_file_is_named(run, name):
    path = run().folder / "predictions" / name
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(CorefbenchError, match=f"{name}.*damaged"):
        corefbench.report("out")


def stored(*predictions):
    """Checked as a folder's are, against a question in three tokens and one in two."""
    documents = [
        corefbench.Document.from_sentences("d", [["Mary"], rest])
        for rest in (["so", "she"], ["she"])
    ]
    split = corefbench.Split(
        tuple(corefbench.single_item(d, Span(1, 2), Span(0, 1), []) for d in documents)
    )
    output = unpack("key", pack("key", Output("question", predictions)))
    with contextlib.suppress(ContractError):
        return output and OutputCheck(split, "question").checked(output)


@pytest.mark.parametrize(
    "fields",
    [
        {"answer": 1},
        {"answer": "Mary", "attention": [[1.0]]},
        {"answer": "Mary", "attention": [["1", "0"]]},
        {"answer": "Mary", "antecedent": [0, 1]},
        {"answer": "Mary", "widened": "1"},
        {"antecedent": [2, 3]},
    ],
)
def test_a_stored_prediction_has_to_fit_each_document_that_shares_it(fields):
    sound = Prediction(answer="Mary", attention=[[1.0, 0.0]]), Prediction(antecedent=(0, 1))
    output = stored(*sound)
    assert output.predictions == [Prediction(answer="Mary"), sound[1]]
    assert list(map(list, output.attention)) == [[1, 0], [2], [1.0, 0.0]]
    assert not stored(*[Prediction(**fields)] * 2)


@pytest.mark.parametrize(("attention", "sound"), [([[1.0, 0.0]], True), ([1.0, 0.0], False)])
def test_attention_in_format_1_has_to_be_rows(attention, sound):
    job = {"format": 1, "key": "key", "per": "question", "seconds": 0.0}
    job["predictions"] = [{"answer": "Mary", "attention": attention}]
    assert bool(unpack("key", compress(json.dumps(job).encode()))) == sound


def test_predictions_come_back_as_they_were_packed():
    said = [
        Prediction(answer="Mary", attention=[[0.25, 0.75], [1.0, 0.0, 0.0]]),
        Prediction(antecedent=(0, 1), raw="Mary"),
        Prediction(answer="Mary"),
        Prediction(clusters=[[(0, 1), (2, 3)]], attention=[[0.5, 0.5]]),
        Prediction(antecedent=(0, 1), raw="It is Mary."),
    ]
    output = unpack("key", pack("key", Output("question", said, 1.5)))
    again = unpack("other", pack("other", output))
    assert output.with_attention() == again.with_attention() == said
    assert [prediction.raw for prediction in output.predictions] == [p.raw for p in said]


def test_report_leaves_a_jobs_log_as_it_was(quick, says):
    quick(says("mine", "'Mary'", before="print('10%', end=chr(13)); print('100%')"))
    (log,) = Path("out/logs").rglob("*.log")
    assert log.read_bytes() == b"10%\r100%\n"
    corefbench.report("out")
    assert log.read_bytes() == b"10%\r100%\n"
