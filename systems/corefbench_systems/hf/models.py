"""Load a model with transformers, and feed it batches."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers

from corefbench import CorefbenchError
from corefbench_systems.hf.options import ModelOptions

Input = TypeVar("Input", bound=Hashable)
Output = TypeVar("Output")


@dataclass(frozen=True)
class Model:
    network: Any
    tokeniser: Any
    window: int

    @cached_property
    def special_tokens(self) -> tuple[str, ...]:
        added = self.tokeniser.added_tokens_decoder.values()
        return tuple(token.content for token in added if token.special)

    def padded(self, rows: Sequence[Sequence[int]], left: bool = False) -> tuple[Any, Any]:
        """The rows as one tensor, and the mask of what is not padding."""
        width = max(map(len, rows))
        ids = torch.full((len(rows), width), self.tokeniser.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        for index, row in enumerate(rows):
            place = slice(width - len(row), width) if left else slice(len(row))
            ids[index, place], mask[index, place] = torch.tensor(row), 1
        return ids.to(self.network.device), mask.to(self.network.device)


class OneDNNLinear(torch.nn.Linear):
    """The same float32 product through oneDNN, because MKL takes a slow path on AMD processors."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(input.to_mkldnn(), self.weight, self.bias).to_dense()


def load(folder: Path, options: ModelOptions, extractive: bool) -> Model:
    device = options.device
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    kind = "an extractive question-answering model" if extractive else "a language model"
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        loader: Any = transformers.AutoModelForCausalLM
        if extractive:
            loader = transformers.AutoModelForQuestionAnswering
        elif config.is_encoder_decoder:
            loader = transformers.AutoModelForSeq2SeqLM
        network, report = loader.from_pretrained(
            folder,
            # Half precision is slow on most CPUs, and its rounding depends on the batch.
            dtype=torch.float32 if device == "cpu" else "auto",
            output_loading_info=True,
            trust_remote_code=False,
        )
        tokeniser = transformers.AutoTokenizer.from_pretrained(
            folder, split_special_tokens=True, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise CorefbenchError(f"{options.model} cannot be loaded as {kind}: {cause}") from error
    # transformers makes up what is missing, and the results would be noise.
    if missing := sorted(report["missing_keys"]):
        raise CorefbenchError(f"{options.model} is not {kind}: it has no weights for {missing[0]}")
    if len(tokeniser) < config.get_text_config().vocab_size / 2:
        raise CorefbenchError(f"{options.model} has no tokeniser; save it in the model's folder")
    backends: list[Any] = [torch.backends.mkl, torch.backends.mkldnn]
    if device == "cpu" and all(backend.is_available() for backend in backends):
        for module in network.modules():
            if type(module) is torch.nn.Linear:
                module.__class__ = OneDNNLinear
    # A count of positions may include RoBERTa's offset of two.
    positions = getattr(config, "max_position_embeddings", -1)
    limits = [options.window, tokeniser.model_max_length, positions - 2]
    return Model(network.to(device).eval(), tokeniser, min(n for n in limits if n > 0))


@torch.inference_mode()
def in_batches(
    compute: Callable[[list[Input]], Iterable[Output]],
    inputs: Iterable[Input],
    shape: Callable[[Input], tuple[int, int]],
    batch_tokens: int,
    progress: Callable[[float], None],
) -> dict[Input, Output]:
    """Compute each distinct input once, beside those of like length to spare padding.

    `shape` gives an input's length, and the number of rows that it takes up.
    """
    ordered = sorted(dict.fromkeys(inputs), key=shape, reverse=True)
    outputs: dict[Input, Output] = {}
    while len(outputs) < len(ordered):
        start = len(outputs)
        width, rows = shape(ordered[start])
        end = start + 1
        while (
            end < len(ordered) and (rows := rows + shape(ordered[end])[1]) * width <= batch_tokens
        ):
            end += 1
        batch = ordered[start:end]
        outputs.update(zip(batch, compute(batch), strict=True))
        progress(end / len(ordered))
    return outputs
