"""Turns a downloaded SmolLM2 folder into a GGUF file for llama.cpp: to_gguf.py FOLDER FILE."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from safetensors import deserialize

folder = Path(sys.argv[1])
config = json.loads((folder / "config.json").read_text())
heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]
out = gguf.GGUFWriter(sys.argv[2], "llama")
out.add_block_count(config["num_hidden_layers"])
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads)
out.add_head_count_kv(shared_heads)
out.add_rope_freq_base(config["rope_theta"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokenizer = json.loads((folder / "tokenizer.json").read_text())
vocabulary = tokenizer["model"]["vocab"]
special = {token["id"] for token in tokenizer["added_tokens"]}
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(sorted(vocabulary, key=vocabulary.get))
out.add_token_types([gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(vocabulary))])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)
out.add_add_bos_token(False)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, tensor in deserialize((folder / "model.safetensors").read_bytes()):
    bfloat16 = np.frombuffer(tensor["data"], np.uint16)
    weights = (bfloat16.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
    if count := {"q_proj": heads, "k_proj": shared_heads}.get(name.split(".")[-2]):  # llama.cpp pairs rotated rows
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    out.add_tensor(str(names.get_name(name, try_suffixes=[".weight"])), weights.astype(np.float16) if weights.ndim > 1 else weights)
out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
