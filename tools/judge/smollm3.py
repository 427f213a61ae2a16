"""Convert SmolLM3, which Ollama can run but not import, to a 4-bit GGUF file."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

ARCHITECTURE = gguf.MODEL_ARCH.SMOLLM3
Encoding = gguf.GGMLQuantizationType

# The output layer shares the embeddings, so they keep more bits.
EMBEDDINGS = "token_embd.weight"


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    add_dimensions(writer, config)
    add_tokenizer(writer, folder, config["vocab_size"])
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_dimensions(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    for key, add in {
        "vocab_size": writer.add_vocab_size,
        "max_position_embeddings": writer.add_context_length,
        "num_hidden_layers": writer.add_block_count,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
    }.items():
        add(config[key])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    texts = [f"[PAD{index}]" for index in range(size)]
    types = [gguf.TokenType.UNUSED] * size
    for text, index in tokenizer["model"]["vocab"].items():
        texts[index], types[index] = text, gguf.TokenType.NORMAL
    for token in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        texts[token["id"]], types[token["id"]] = token["content"], kind
    # GGUF's names for byte-level BPE, and for Llama 3's way of splitting words.
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list(texts)
    writer.add_token_types(types)
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tensors: dict[str, LocalTensor] = {}
    for file in sorted(folder.glob("*.safetensors")):
        tensors |= SafetensorsLocal(file).tensors
    if not tensors:
        raise ValueError(f"{folder} holds no safetensors files")
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for count, (source_name, tensor) in enumerate(tensors.items(), start=1):
        print(f"\rQuantising tensor {count} of {len(tensors)}", end="", flush=True)
        name = names.get_name(source_name, try_suffixes=[".weight"])
        if name is None or tensor.dtype != "BF16":
            raise ValueError(f"unexpected {tensor.dtype} tensor {source_name}")
        rows = tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1)
        values = gguf.dequantize(rows, Encoding.BF16)
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            values = pair_rotary_rows(values, head_size)
        encoding = encoding_for(name, values.ndim)
        writer.add_tensor(name, gguf.quantize(values, encoding), raw_dtype=encoding)
    print()


def encoding_for(name: str, dimensions: int) -> Encoding:
    if dimensions == 1:
        return Encoding.F32
    return Encoding.Q8_0 if name == EMBEDDINGS else Encoding.Q4_0


def pair_rotary_rows(weights: NDArray[Any], head_size: int) -> NDArray[Any]:
    """Transformers rotates row i of a head with row i + half; GGML rotates neighbours."""
    order = np.arange(len(weights)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1)
    return weights[order.ravel()]
