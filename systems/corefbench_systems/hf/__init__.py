"""Pretrained models from the Hugging Face hub, asked in words what an anaphor refers to."""

from collections.abc import Sequence
from string import Formatter
from typing import TYPE_CHECKING, ClassVar

from pydantic import BaseModel, Field, field_validator

import corefbench
from corefbench import Prediction, Question, System
from corefbench_systems import hub
from corefbench_systems.hf.passages import FIELDS

if TYPE_CHECKING:
    from corefbench_systems.hf.models import Model


class ModelOptions(corefbench.Options):
    fields: ClassVar[tuple[str, ...]] = FIELDS

    model: str
    prompt: str
    revision: str = "main"
    """A branch, tag or commit of a hub model."""
    window: int = Field(512, ge=32)
    """The longest input, in the model's tokens. A longer document is cut around the anaphor."""
    batch_tokens: int = Field(4096, ge=1)
    """The size of a batch. Raise it on a GPU."""
    device: str = "auto"
    """A torch device, such as cpu or cuda:1. auto takes a GPU when there is one."""

    @field_validator("prompt")
    @classmethod
    def _has_known_fields(cls, prompt: str) -> str:
        for _, name, _, _ in Formatter().parse(prompt):
            if name is not None and name not in cls.fields:
                raise ValueError(f"it has {{{name}}}, and the fields are {', '.join(cls.fields)}")
        return prompt


class PretrainedSystem(System):
    options: ModelOptions
    model: "Model"
    deterministic = True
    reusable = True

    def __init__(self, options: BaseModel | None = None, seed: int = 0) -> None:
        super().__init__(options, seed)
        if self.options.model != self.Options.model_fields["model"].default:
            self.pretrained_on = f"the data of {self.options.model}, which corefbench does not know"

    def fingerprint(self) -> object:
        return hub.identify(self.options.model, self.options.revision)


class QuestionAnswering(PretrainedSystem):
    """An extractive question-answering model, asked who or what the anaphor is."""

    class Options(ModelOptions):
        model: str = Field("distilbert/distilbert-base-cased-distilled-squad", min_length=1)
        """A hub name or a folder."""
        prompt: str = "{clause}?"
        """The question. Its fields are {clause}, {wh}, {anaphor}, {before} and {after}."""
        answer_tokens: int = Field(10, ge=1)
        """The longest answer, in the model's tokens."""

    options: Options
    needs = "the extra lm and a model (260 MB by default)"
    pretrained_on = "Wikipedia, books and SQuAD 1.1"

    def prepare(self) -> None:
        folder = hub.fetch(self.options.model, self.options.revision)
        from corefbench_systems.hf import models

        self.model = models.load(folder, self.options, extractive=True)

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        from corefbench_systems.hf.extraction import answer

        return answer(self.model, questions, self.options, self.progress)


class LanguageModel(PretrainedSystem):
    """A causal or sequence-to-sequence language model, which scores each candidate as an answer."""

    class Options(ModelOptions):
        fields = (*FIELDS, "passage", "candidates")

        model: str = Field("google/flan-t5-base", min_length=1)
        """A hub name or a folder."""
        prompt: str = "{passage}\n{clause}?\nAnswer:"
        """Its fields are {passage}, {candidates}, and those of hf-qa's prompt."""
        candidates: int = Field(12, ge=1)
        """How many different candidates to score, the nearest first."""

    options: Options
    needs = "the extra lm and a model (990 MB by default)"
    needs_candidates = True
    pretrained_on = "C4 and the Flan tasks, which may include GAP, WinoBias and bAbI"

    def prepare(self) -> None:
        folder = hub.fetch(self.options.model, self.options.revision)
        from corefbench_systems.hf import models

        self.model = models.load(folder, self.options, extractive=False)

    def predict(self, questions: Sequence[Question]) -> list[Prediction]:
        from corefbench_systems.hf.ranking import choose

        return choose(self.model, questions, self.options, self.progress)
