"""The frozen encoder: a vector for each word, and the words that it attends to."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from corefbench import CorefbenchError, Document
from corefbench_systems.span_ranker.windows import Pieces, Window, windows

WINDOW = 512
WORD_PIECES = 12
"""The most that are read of one word."""
VECTOR_LAYERS = (4 / 12, 7 / 12, 9 / 12)
"""As shares of the depth. Later layers serve the encoder's own task, and are not run."""
ATTENTION_LAYERS = 5
ATTENDED = 4
"""How many words are kept for each word and attention head."""


@dataclass(frozen=True)
class Encoding:
    """Each tensor has a row for each word."""

    vectors: Tensor
    attended: Tensor
    """For each attention head, the offsets of the words that get most of its weight."""
    attention: Tensor
    """Their weights."""


class Encoder:
    def __init__(self, name: str, folder: Path, device: torch.device) -> None:
        self.name, self.device = name, device
        self.network, self.tokeniser, self.layers = _load(name, folder)
        self.network.to(device).eval()
        config = self.network.config
        self.width: int = len(self.layers) * config.hidden_size
        self.heads: int = min(ATTENTION_LAYERS, self.layers[-1]) * config.num_attention_heads
        # A count of positions may include RoBERTa's offset of two.
        positions = getattr(config, "max_position_embeddings", WINDOW + 2) - 2
        self.size: int = min(WINDOW, self.tokeniser.model_max_length, positions) - 2
        self.split = lru_cache(maxsize=1 << 16)(self._split)

    def windows(self, document: Document) -> list[Window]:
        return list(windows(document, self.split, self.size))

    def _split(self, word: str) -> Pieces:
        # The tokeniser refuses half a surrogate pair, which JSON can hold.
        text = word[:200].encode(errors="replace").decode()
        pieces = self.tokeniser.encode(text, add_special_tokens=False)
        return tuple(pieces[:WORD_PIECES]) or (self.tokeniser.unk_token_id,)

    @torch.no_grad()
    def encode(self, window: Window) -> Encoding:
        pieces = [piece for word in window.pieces for piece in word]
        ids = [self.tokeniser.cls_token_id, *pieces, self.tokeniser.sep_token_id]
        output = self.network(
            torch.tensor([ids], device=self.device),
            output_hidden_states=True,
            output_attentions=True,
        )
        lengths = torch.tensor([len(word) for word in window.pieces], device=self.device)
        word_of = torch.repeat_interleave(lengths)
        words = torch.arange(len(lengths), device=self.device)
        own = words[window.context :]

        states = torch.stack([output.hidden_states[layer][0, 1:-1] for layer in self.layers], 1)
        sums = states.new_zeros(len(words), *states.shape[1:]).index_add_(0, word_of, states)
        vectors = functional.layer_norm(sums[own], sums.shape[-1:]).flatten(1)

        first_pieces = (lengths.cumsum(0) - lengths + 1)[own]
        layers = output.attentions[-ATTENTION_LAYERS:]
        rows = torch.cat([layer[0].index_select(1, first_pieces) for layer in layers])
        weights = rows.new_zeros(self.heads, len(own), max(len(words), ATTENDED))
        weights.index_add_(2, word_of, rows[..., 1:-1])
        weights[:, own - window.context, own] = 0
        attention, attended = weights.transpose(0, 1).topk(ATTENDED)
        offsets = attended - own[:, None, None]
        return Encoding(vectors.half().cpu(), offsets.short().cpu(), attention.half().cpu())


def _load(name: str, folder: Path) -> tuple[Any, Any, list[int]]:
    # It would list the layers that are left out as a fault.
    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        tokeniser = transformers.AutoTokenizer.from_pretrained(
            folder, split_special_tokens=True, trust_remote_code=False
        )
        if config.is_encoder_decoder or None in (tokeniser.cls_token_id, tokeniser.sep_token_id):
            raise ValueError("it is not of BERT's kind, as RoBERTa and XLM-R are")
        layers = [max(1, round(share * config.num_hidden_layers)) for share in VECTOR_LAYERS]
        config.num_hidden_layers = layers[-1]
        network, report = transformers.AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            attn_implementation="eager",
            output_loading_info=True,
            trust_remote_code=False,
        )
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise CorefbenchError(f"{name} cannot be loaded as an encoder: {cause}") from error
    # transformers makes up what is missing, and the results would be noise.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise CorefbenchError(f"{name} has no weights for {missing[0]}")
    if len(tokeniser) < config.vocab_size / 2:
        raise CorefbenchError(f"{name} has no tokeniser; save it in the model's folder")
    return network, tokeniser, layers
