"""Serve SmolLM2-135M-Instruct with llama.cpp on this machine, as `make chat-server` does.

Usage: python llama_server.py PORT [options of llama-server]
"""

import json
import logging
import os
import sys
from functools import partial
from pathlib import Path

import gguf
import numpy as np

from corefbench import Environment, build_once
from corefbench_systems import hub
from corefbench_systems.cache_folders import WEIGHTS

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "smollm2"
LLAMA_CPP = Environment(python="3.11", conda=["llama.cpp 9222 cpu*"])


def convert(source: Path, folder: Path) -> None:
    """conda-forge's llama.cpp comes without its converter."""
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(folder / "model.gguf", "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, source)
    add_weights(writer, source, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text("utf-8"))
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    # The merges, the special tokens' numbers and the chat template.
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def add_weights(writer: gguf.GGUFWriter, source: Path, config: dict) -> None:
    from safetensors.torch import load_file

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in load_file(source / "model.safetensors").items():
        weights = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring rows of a head, and transformers its two halves.
            by_half = weights.reshape(-1, 2, half, weights.shape[1])
            weights = np.swapaxes(by_half, 1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        stored_as = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(stored_as, gguf.quantize(weights, kind), raw_dtype=kind)


def main(port: str, *options: str) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("corefbench").setLevel(logging.INFO)
    LLAMA_CPP.build()
    source = hub.fetch(MODEL, "main")
    folder = build_once(WEIGHTS.path / f"{NAME}-{source.name[:16]}", partial(convert, source))
    print(f"Use --set chat.model={NAME} --set chat.base_url=http://127.0.0.1:{port}/v1", flush=True)
    server = LLAMA_CPP.folder / "bin" / "llama-server"
    where = ["--host", "127.0.0.1", "--port", port]
    os.execv(server, [server, "--model", folder / "model.gguf", "--alias", NAME, *where, *options])


if __name__ == "__main__":
    main(*sys.argv[1:])
