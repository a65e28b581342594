"""The options of hf-qa and hf-lm."""

from string import Formatter
from typing import ClassVar

from pydantic import Field, field_validator

import corefbench
from corefbench_systems.hf.passages import FIELDS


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


class QuestionAnsweringOptions(ModelOptions):
    model: str = Field("distilbert/distilbert-base-cased-distilled-squad", min_length=1)
    """A hub name or a folder."""
    prompt: str = "{clause}?"
    """The question. Its fields are {clause}, {wh}, {anaphor}, {before} and {after}."""
    answer_tokens: int = Field(10, ge=1)
    """The longest answer, in the model's tokens."""


class LanguageModelOptions(ModelOptions):
    fields = (*FIELDS, "passage", "candidates")

    model: str = Field("google/flan-t5-base", min_length=1)
    """A hub name or a folder."""
    prompt: str = "{passage}\n{clause}?\nAnswer:"
    """Its fields are {passage}, {candidates}, and those of hf-qa's prompt."""
    candidates: int = Field(12, ge=1)
    """How many different candidates to score, the nearest first."""
