"""Fit the line ranker: a linear softmax over each question's lines, and trees that correct it.

usage: ranker.py WORK OUT
Writes one model for each fold into WORK, and the model of all the samples to OUT.
"""

import sys
from pathlib import Path

import numpy as np
from catboost import CatBoost, Pool
from forest import FOLDS, TREE_OPTIONS, Bytes, Floats, encode, read_samples
from scipy.optimize import minimize

# What one question of web, written, qasper, squad and xquad counts for. Real pages have few and matter most.
SET_WEIGHTS = np.array([4, 3, 2, 1, 1], dtype=np.float32)
PENALTY = 30
TREES = 80


def fit_linear(features: Bytes, group: Floats, share: Floats, offset: Floats, weight: Floats) -> Floats:
    spread = np.maximum(features.std(axis=0, dtype=np.float32), 0.2)
    scaled = (features - features.mean(axis=0, dtype=np.float32)) / spread
    _, starts, member = np.unique(group, return_index=True, return_inverse=True)

    def loss(w: Floats) -> tuple[float, Floats]:
        score = scaled @ w.astype(np.float32) + offset
        score -= np.maximum.reduceat(score, starts)[member]
        log_chance = score - np.log(np.add.reduceat(np.exp(score), starts))[member]
        gradient = scaled.T @ (weight * (np.exp(log_chance) - share))
        return float(-(weight * share * log_chance).sum(dtype=np.float64) + PENALTY * w @ w), gradient + 2 * PENALTY * w

    best = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return np.asarray(best.x / spread, dtype=np.float32)


def fit(features: Bytes, facts: Floats) -> bytes:
    kind, _, group, share, stands_for = facts
    weight, offset = SET_WEIGHTS[kind.astype(int)], np.log(stands_for)
    linear = fit_linear(features, group, share, offset, weight)
    pool = Pool(features, share * weight, group_id=group.astype(int), baseline=features @ linear + offset)
    model = CatBoost({**TREE_OPTIONS, "loss_function": "QuerySoftMax", "iterations": TREES, "learning_rate": 0.08,
                      "l2_leaf_reg": 30, "rsm": 0.3, "leaf_estimation_method": "Newton", "leaf_estimation_iterations": 1})
    return encode(model.fit(pool), linear)


def main(work: Path, out: Path) -> None:
    features, facts = read_samples(work, "lines", 5)
    for fold in range(FOLDS):
        others = facts[1] != fold
        (work / f"ranker{fold}.bin").write_bytes(fit(features[others], facts[:, others]))
    out.write_bytes(fit(features, facts))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
