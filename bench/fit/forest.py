"""Read samples, and write models in the form that internal/forest reads."""

import json
import struct
import tempfile
from pathlib import Path

import numpy as np
from catboost import CatBoost
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]

DEPTH = 6
FOLDS = 8
TREE_OPTIONS = {"depth": DEPTH, "border_count": 40, "verbose": False, "allow_writing_files": False, "random_seed": 0}


def read_samples(work: Path, name: str, facts: int) -> tuple[Bytes, Floats]:
    """Return the rows of features, and the facts as columns."""
    known = np.fromfile(work / f"{name}.facts", dtype="<f4").reshape(-1, facts)
    return np.fromfile(work / f"{name}.features", dtype=np.uint8).reshape(len(known), -1), known.T


def encode(model: CatBoost, weights: Floats | None = None) -> bytes:
    with tempfile.NamedTemporaryFile("r") as file:
        model.save_model(file.name, format="json")
        saved = json.load(file)
    scale, (bias,) = saved["scale_and_bias"]
    linear = np.zeros(0) if weights is None else weights
    out = struct.pack("<If", len(linear), bias) + linear.astype("<f4").tobytes()
    for tree in saved["oblivious_trees"]:
        levels = [(split["float_feature_index"], int(split["border"])) for split in tree["splits"] or []]
        levels += [(0, 127)] * (DEPTH - len(levels))  # no value is above 127
        leaves = np.zeros(1 << DEPTH, dtype="<f4")
        leaves[: len(tree["leaf_values"])] = np.array(tree["leaf_values"]) * scale
        out += b"".join(struct.pack("<HH", *level) for level in levels) + leaves.tobytes()
    return out
