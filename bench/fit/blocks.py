"""Fit one of the two forests that find main content.

usage: blocks.py WORK first|second OUT
Writes one model for each fold into WORK, and the model of all the samples to OUT.
"""

import sys
from pathlib import Path

from catboost import CatBoost, Pool
from forest import FOLDS, TREE_OPTIONS, Bytes, Floats, encode, read_samples

TREES = {"first": 900, "second": 300}
RATES = {"first": 0.06, "second": 0.04}


def fit(name: str, features: Bytes, facts: Floats) -> bytes:
    _, label, weight = facts
    model = CatBoost({**TREE_OPTIONS, "loss_function": "CrossEntropy", "iterations": TREES[name], "learning_rate": RATES[name],
                      "l2_leaf_reg": 100, "random_strength": 0.3, "rsm": 0.15, "subsample": 0.5, "leaf_estimation_iterations": 1})
    return encode(model.fit(Pool(features, label, weight=weight / weight.mean())))


def main(work: Path, name: str, out: Path) -> None:
    features, facts = read_samples(work, name, 3)
    for fold in range(FOLDS):
        others = facts[0] != fold
        (work / f"{name}{fold}.bin").write_bytes(fit(name, features[others], facts[:, others]))
    out.write_bytes(fit(name, features, facts))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
