"""Downloads a Whisper model and writes it in whisper.cpp's format, without PyTorch.

Usage: make_ggml.py REPOSITORY OUTPUT
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load

MAGIC = 0x67676D6C
HALF_FLOATS = 1
SHAPE = [
    "vocab_size",
    "max_source_positions",
    "d_model",
    "encoder_attention_heads",
    "encoder_layers",
    "max_target_positions",
    "d_model",
    "decoder_attention_heads",
    "decoder_layers",
    "num_mel_bins",
]
# Applied in order.
NAMES = {
    "model.": "",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


def integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def vocabulary(ids: dict[str, int]) -> Iterator[bytes]:
    hidden = [*range(33), *range(127, 161), 173]
    yield integers(len(ids))
    for token in sorted(ids, key=ids.__getitem__):
        text = bytes(code if code < 256 else hidden[code - 256] for code in map(ord, token))
        yield integers(len(text)) + text


def tensors(file: bytes) -> Iterator[bytes]:
    for name, tensor in load(file).items():
        for old, new in NAMES.items():
            name = name.replace(old, new)
        is_half = tensor.ndim > 1 and "positional" not in name
        shape = (1, *tensor.shape) if "conv" in name and tensor.ndim == 1 else tensor.shape[::-1]
        yield integers(len(shape), len(name), is_half, *shape) + name.encode()
        yield (tensor.astype(np.float16) if is_half else tensor).tobytes()


def main(repository: str, output: Path) -> None:
    def download(name: str) -> bytes:
        return Path(hf_hub_download(repository, name)).read_bytes()

    config = json.loads(download("config.json"))
    filters = np.array(json.loads(download("preprocessor_config.json"))["mel_filters"], np.float32)
    with output.open("wb") as file:
        file.write(integers(MAGIC, *(config[key] for key in SHAPE), HALF_FLOATS))
        file.write(integers(*filters.shape) + filters.tobytes())
        file.writelines(vocabulary(json.loads(download("vocab.json"))))
        file.writelines(tensors(download("model.safetensors")))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
