"""A system that offers save and load trains once."""

import json
import shutil
from pathlib import Path

import pytest

import corefbench
from corefbench import CorefbenchError, Split, System
from corefbench.authoring import own_text
from corefbench.authoring.check import findings
from corefbench.authoring.exporting import export_model
from corefbench.authoring.resolution import resolve
from corefbench.plugins.base import saves

LEARNER = """
    class Options(corefbench.Options):
        tunes: bool = False

    def fit(self, train, seed):
        with open("fits", "a") as log:
            log.write("x")
        self.word = open("word" + ".txt").read()
        if self.options.tunes:
            train.with_dev()

    def save(self, folder):
        (folder / "word").write_text({saved})

    def load(self, folder):
        self.word = (folder / "word").read_text()

    def predict(self, questions):
        return [Prediction(answer=self.word) for _ in questions]
"""


@pytest.fixture
def learner(plugin, stories):
    Path("word.txt").write_text("Mary")
    Path("tiny/dev.jsonl").write_text(Path("tiny/test.jsonl").read_text().replace("left", "ran"))
    return plugin("mine", LEARNER.format(saved="self.word"))


def fits():
    return len(Path("fits").read_text())


def test_another_test_set_the_dev_split_and_resolve_train_nothing(learner, quick, state):
    assert state(quick(learner)) == {"mine": (100, False)}
    assert state(quick(learner, limit=2)) == {"mine": (100, False)}
    assert state(quick(learner, split="dev")) == {"mine": (100, False)}
    (found,) = resolve(own_text.read("Mary sang. She left.", None), learner, "tiny", {}, None)
    assert (len(found.chains), fits()) == (1, 1)
    quick(learner, fresh=True)
    assert fits() == 2


def test_a_model_that_saw_the_dev_split_is_not_scored_on_it(learner, quick):
    for split, count in [("test", 1), ("dev", 2)]:
        quick(learner, split=split, options={"mine.tunes": True})
        assert fits() == count


def test_a_stale_or_damaged_model_is_trained_again(learner, quick, state):
    quick(learner)
    quick(learner, limit=2)
    Path("word.txt").write_text("John")
    # That result came from a loaded model, and depends on what its training read.
    assert (state(quick(learner, limit=2)), fits()) == ({"mine": (0, False)}, 2)
    (file,) = corefbench.cache_dir().glob("models/*/files/word")
    file.write_text("Mary")
    assert (state(quick(learner, limit=3)), fits()) == ({"mine": (0, False)}, 3)


def test_a_failure_to_save_costs_no_result(learner, plugin, quick, state):
    assert state(quick(plugin("mine", LEARNER.format(saved="1 / 0")))) == {"mine": (100, False)}
    assert not list(corefbench.cache_dir().glob("models/*/files"))


def test_an_exported_model_is_a_system_and_knows_what_it_learned_from(learner, quick, state):
    assert export_model(learner, "tiny", Path("model"), 0, {}, False) is None
    with pytest.raises(CorefbenchError, match="model exists"):
        export_model(learner, "tiny", Path("model"), 0, {}, False)
    shutil.rmtree(corefbench.cache_dir() / "models")
    results = quick("model")
    assert (state(results), fits()) == ({"model": (100, False)}, 1)
    (system,) = json.loads((results.folder / "predictions/run.json").read_text())["systems"]
    assert system["seen"] == {"tiny": 100}
    Path("model/files/word").write_text("John")
    assert state(quick("model")) == {"model": (0, False)}
    Path("model/corefbench-model.json").write_text("{}")
    with pytest.raises(CorefbenchError, match=r"corefbench-model\.json: system"):
        quick("model")


def test_check_finds_a_model_that_loads_differently(learner, plugin):
    lossy = plugin("lossy", LEARNER.format(saved="'John'"))
    assert any("after save and load" in str(one) for one in findings(lossy, "tiny", {}, 120))


def test_methods_of_those_names_with_other_ends_are_left_alone():
    class Saving(System):
        def fit(self, train: Split, seed: int): ...
        def save(self, folder): ...
        def load(self, folder): ...

    class LearnsMore(Saving):
        def fit(self, train, seed): ...

    class LoadsWeights(Saving):
        def load(self, name, device): ...

    assert [*map(saves, (Saving, LearnsMore, LoadsWeights))] == [True, False, False]
