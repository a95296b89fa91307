"""Downloads a SmolLM2 model, and writes it as GGUF.

usage: convert.py NAME OUTPUT
"""

import json
import struct
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import hf_hub_download


def read_json(model, name):
    return json.loads(Path(hf_hub_download(model, name)).read_text())


def read_tensors(path):
    """A safetensors file of bfloat16, which is the upper half of a float32."""
    content = Path(path).read_bytes()
    start = 8 + struct.unpack_from("<Q", content)[0]
    for name, entry in json.loads(content[8:start]).items():
        if name == "__metadata__":
            continue
        assert entry["dtype"] == "BF16", f"{name} is {entry['dtype']}"
        first, last = entry["data_offsets"]
        halves = numpy.frombuffer(content, "<u2", (last - first) // 2, start + first)
        yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def interleave(weights, heads):
    """llama.cpp rotates neighbouring rows of a head, where transformers pairs its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, tokenizer, config):
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [kinds.CONTROL if id in special else kinds.NORMAL for id in range(len(vocabulary))]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def main(model, output):
    config = read_json(model, "config.json")
    writer = gguf.GGUFWriter(f"{output}.part", "llama")
    add_shape(writer, config)
    add_tokenizer(writer, read_json(model, "tokenizer.json"), config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(hf_hub_download(model, "model.safetensors")):
        if "q_proj" in name:
            weights = interleave(weights, config["num_attention_heads"])
        if "k_proj" in name:
            weights = interleave(weights, config["num_key_value_heads"])
        small = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else None
        stored = gguf.quantize(weights, small) if small else weights
        writer.add_tensor(names.get_name(name, (".weight",)), stored, raw_dtype=small)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    Path(f"{output}.part").rename(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
