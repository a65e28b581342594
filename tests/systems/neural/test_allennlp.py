from contextlib import closing

import pytest

import corefbench
from corefbench import CorefbenchError, Document
from corefbench_systems import allennlp
from corefbench_systems.allennlp import AllenNLP, AllenNLPTrained

pytestmark = pytest.mark.slow

# The shape of the SpanBERT archive, with a tiny BERT: word pieces under whole words, a
# coarse-to-fine pass, and readers that stop after so many sentences.
TRAINER = """
import json, shutil, sys
from pathlib import Path
from transformers import BertConfig, BertModel, BertTokenizerFast
sys.path.append(sys.argv[1])
from child import configuration, train_archive

documents = json.loads(Path("corpus.json").read_text())
words = sorted({word.lower() for document in documents for word in document["tokens"]} - {"a"})
pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", *words]
Path("vocab.txt").write_text("\\n".join(pieces))
# A folder while it trains, and a name on the hub once the test has moved the folder away.
bert, options = "me/bert", json.loads(sys.argv[2])
BertTokenizerFast("vocab.txt").save_pretrained(bert)
BertModel(BertConfig(len(pieces), options["hidden"], 1, 2, 32)).save_pretrained(bert)

settings = configuration(options, 0)
del settings["vocabulary"]
encoder = {"tokens": {"type": "pretrained_transformer_mismatched", "model_name": bert}}
settings["dataset_reader"].update(token_indexers=encoder, max_sentences=3)
settings["validation_dataset_reader"] = {
    **settings["dataset_reader"], "type": "coref", "max_sentences": 5
}
settings["model"].update(text_field_embedder={"token_embedders": encoder}, coarse_to_fine=True)
# A copy that shares no part, because AllenNLP empties each as it reads it.
settings = json.loads(json.dumps(settings))
shutil.copy(train_archive(documents, settings, Path()), "model.tar.gz")
"""


def test_allennlp_on_an_archive_from_its_trainer(folder, train, hub, run):
    options = AllenNLPTrained.Options(epochs=3).model_dump_json()
    stories = corefbench.load_dataset("ds1", "train").entries[::40]
    train(AllenNLP.environment, TRAINER, stories, allennlp.__path__[0], options)
    (folder / "me").rename(folder / "away")
    with pytest.raises(CorefbenchError, match="Hub for the encoder me/bert; fetch its"):
        AllenNLP(AllenNLP.Options(model="model.tar.gz")).prepare()
    hub.publish("me/bert", folder / "away" / "bert")
    hub.files["/model.tar.gz"] = (folder / "model.tar.gz").read_bytes()

    result = run("allennlp", model=f"{hub.address}/model.tar.gz")
    assert result["outcomes"]["failed"] == 0
    assert result["accuracy"]["mean"] > 40
    assert "OntoNotes" not in result["report"]

    assert not [path for path in hub.asked if path.endswith(".bin")]

    hub.asked.clear()
    documents = [Document.from_sentences("d", [["Hi", "."]] * n) for n in (0, 1, 5, 6, 11)]
    with closing(AllenNLP(AllenNLP.Options(model="model.tar.gz", max_tokens=20))) as system:
        system.prepare()
        assert [prediction.error for prediction in system.predict(documents)] == [
            None,
            None,
            None,
            "the model's reader made 10 tokens of the document's 12",
            "the document has 22 tokens, and max_tokens is 20",
        ]
    assert hub.asked == []


def test_allennlp_trained_learns_and_repeats_itself(folder):
    train, dev = corefbench.load_dataset("ds1", "train").with_dev()
    entries = dev.entries[::20]

    def clusters():
        with closing(AllenNLPTrained(AllenNLPTrained.Options(training_tokens=5000))) as system:
            system.prepare()
            system.fit(train, 0)
            return [p.clusters for p in system.predict([entry.document for entry in entries])]

    first = clusters()
    exact = [list(entry.chains[0]) in found for entry, found in zip(entries, first, strict=True)]
    # Untrained, it finds no chain at all.
    assert sum(exact) > 0.4 * len(exact)
    assert clusters() == first
