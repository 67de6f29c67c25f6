"""Write the signs of each stem's embedding and its rarity, in the form that internal/rank reads.

usage: meanings.py WORK OUT
"""

import sys
import zlib
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 256


def embed(words: list[str]) -> NDArray[np.float32]:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_padding()  # to the longest of a batch
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    vectors = []
    for start in range(0, len(words), BATCH):
        batch = tokenizer.encode_batch(words[start : start + BATCH])
        ids, mask = np.array([e.ids for e in batch]), np.array([e.attention_mask for e in batch])
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        vectors.append((states * mask[..., None]).sum(axis=1))
    stacked = np.concatenate(vectors)
    return np.asarray(stacked / np.linalg.norm(stacked, axis=1, keepdims=True), dtype=np.float32)


def main(work: Path, out: Path) -> None:
    rows = [line.split() for line in (work / "stems.txt").read_text().splitlines()]
    by_key = dict(sorted((zlib.crc32(stem.encode()), (word, int(uses))) for stem, word, uses in rows))
    vectors = embed([word for word, _ in by_key.values()])
    log_uses = np.log([uses for _, uses in by_key.values()])
    rarity = (255 * (log_uses.max() - log_uses) / np.ptp(log_uses)).astype(np.uint8)
    # Centred and turned at random, each sign says as much as any other.
    turn, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(vectors.shape[1],) * 2))
    signs = np.packbits((vectors - vectors.mean(axis=0)) @ turn > 0, axis=1)
    out.write_bytes(np.array(list(by_key), dtype="<u4").tobytes() + np.column_stack([signs, rarity]).tobytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
