from contextlib import closing

import pytest

import corefbench
from corefbench import CorefbenchError, Document
from corefbench_systems.fastcoref import FastCoref

pytestmark = pytest.mark.slow

# fastcoref trains only F-coref, so the LingMess model keeps its random weights.
TRAINER = """
import json, sys
from pathlib import Path
from unittest.mock import MagicMock
import spacy
from fastcoref import CorefTrainer, TrainingArgs
from fastcoref.coref_models.modeling_lingmess import LingMessModel
from fastcoref.utilities.util import save_all

with open("train.jsonl", "w") as file:
    for document in documents:
        clusters = [[(start, end - 1) for start, end in chain] for chain in document["clusters"]]
        print(json.dumps({"tokens": document["tokens"], "clusters": clusters}), file=file)

# The trainer's only use of it is to upload its curves.
sys.modules["wandb"] = MagicMock()
arguments = TrainingArgs(
    "me/bert", "run", epochs=8, ffnn_size=32, learning_rate=0.003, head_learning_rate=0.003,
    top_lambda=1.0, max_span_length=2, dropout_prob=0.0,
)
trainer = CorefTrainer(arguments, "train.jsonl", nlp=spacy.blank("en"))
trainer.train()
save_all(trainer.model, trainer.tokenizer, "fcoref")
trainer.model.config.coref_head["max_doc_len"] = 20
save_all(LingMessModel(trainer.model.config), trainer.tokenizer, "lingmess")
"""


def errors(documents, **options):
    with closing(FastCoref(FastCoref.Options(**options))) as system:
        system.prepare()
        return [prediction.error for prediction in system.predict(documents)]


def test_fastcoref_on_weights_from_its_trainer(folder, train, tiny_bert, hub, run):
    train(
        FastCoref.environment,
        tiny_bert + TRAINER,
        corefbench.load_dataset("ds1", "train").entries[::30],
    )
    hub.publish("me/tiny", folder / "fcoref")

    result = run("fastcoref", model="me/tiny")
    assert result["outcomes"]["failed"] == 0
    assert result["accuracy"]["mean"] > 70
    assert "OntoNotes" not in result["report"]

    documents = [Document.from_sentences("d", [["John", "."]] * n) for n in (0, 3, 12, 20)]
    assert errors(documents, model="lingmess", max_tokens=30) == [
        None,
        None,
        "the model reads at most 20 word pieces",
        "the document has 40 tokens, and max_tokens is 30",
    ]
    with pytest.raises(CorefbenchError, match="neither an F-coref nor a LingMess"):
        errors(documents, model="me/bert")


def test_a_failed_download_says_what_to_fetch_and_how_to_pass_it(hub):
    with pytest.raises(
        CorefbenchError, match=r"files of me/absent .* --set fastcoref.model=FOLDER"
    ):
        errors([], model="me/absent")
    assert hub.asked == ["/api/models/me/absent"]
