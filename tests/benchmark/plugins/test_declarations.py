"""A plugin may be older than a name of the base classes, and use it for ends of its own."""

from dataclasses import replace

import pytest

import corefbench
from corefbench import Prediction, Resources
from corefbench.plugins.declarations import declared
from corefbench.running.planning.systems import describe


class Old(corefbench.System):
    languages = ("English",)
    cache_folders = ("vectors", "models")
    shown_prompts = 0

    def __init__(self, options=None):
        super().__init__(options)
        self.independent = True
        self.resources = {"names": ["Ann"]}

    def licence(self): ...

    def predict(self, questions):
        return [Prediction(answer=self.resources["names"][0]) for _ in questions]


class OldData(corefbench.Dataset):
    splits = ("test",)
    official_folds = 10
    measures = ("f1",)
    main_measure = None
    document_labels = {"a": "news"}  # noqa: RUF012

    def load(self, split):
        document = replace(corefbench.tokenise("a", "Ann left. She came."), language="en")
        yield corefbench.annotate(document, [[(0, 1), (3, 4)]])


class Wrapper(corefbench.System):
    def __getattr__(self, name):
        return getattr(self.model, name)

    def predict(self, questions): ...


def test_attributes_of_another_form_are_left_to_the_plugin(tmp_path, caplog):
    results = corefbench.run(systems=Old, datasets=OldData, floors=False, debug=True, out=tmp_path)
    assert results.accuracy.loc["Old", "OldData"] == 100
    assert results.json["run"]["systems"][0]["licence"] == ""
    assert results.json["run"]["datasets"][0]["main_measure"] == ""
    assert not results.json["run"]["measures"]
    assert "ignores the attribute languages of Old, as it is not a tuple of ISO" in caplog.text
    assert "ignores the attribute official_folds of OldData" in caplog.text


def test_an_instance_does_not_make_a_system_independent():
    traits = describe("old", f"{__file__}:Old", {}).traits
    assert (traits.independent, traits.resources) == (False, Resources())


def test_a_wrapped_model_is_not_asked():
    assert declared(Wrapper(), "languages") == ()


@pytest.mark.parametrize("languages", ["es", ("es", "ca"), ["pt-BR"], {"en"}])
def test_languages_count_in_any_plain_form(languages):
    assert declared(type("Mine", (), {"languages": languages}), "languages") == languages
