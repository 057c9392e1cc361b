"""Recompute scMoMaT's objective densely, from the counts and model.h5 of a result.

    check_scmomat.py RESULT [LINKS] [--refit]

It fails if a parameter breaks a constraint, and prints objectives as JSON.
"""

import json
import sys
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import rankdata

PENALTY = 0.001
K = 30


def members(group):
    return [group[str(i)] for i in range(len(group))]


def array(dataset):
    return dataset[()].astype(np.float64)


def text(dataset):
    return dataset.asstr()[()]


def centred(x):
    x = x - x.mean(axis=0)
    return x - x.mean(axis=1, keepdims=True)


def on_simplex(dataset):
    rows = array(dataset)
    assert rows.shape[1] == K and rows.min() >= 0, dataset.name
    np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-5)
    return rows


def summed(counts, sources, targets, names):
    """Return the dense counts of the named features, each the sum of the columns that are paired with it."""
    rows, columns = counts.var_names.get_indexer(sources), pd.Index(names).get_indexer(targets)
    known = (rows >= 0) & (columns >= 0)
    routes = csr_array((np.ones(known.sum()), (rows[known], columns[known])), (counts.n_vars, len(names)))
    return (counts.X @ routes).toarray()


def prepared(counts, source):
    if source == "atac":
        return (counts > 0).astype(np.float64)
    logged = np.log1p(counts)
    values = np.sort(logged, axis=0).mean(axis=1)[rankdata(logged, axis=0).astype(int) - 1]
    return values / values.max()


def read_terms(result, model, links):
    """Return, for each batch, its matrices with their parameters."""
    manifest = json.loads((result / "mosaic.json").read_text())
    modalities, batches = members(model["modalities"]), []
    for batch, stored in zip(members(model["batches"]), manifest["batches"], strict=True):
        files = {manifest["modalities"][f["modality"]]["name"]: f["name"] for f in stored["files"]}
        terms = []
        for matrix in members(batch["matrices"]):
            number, source, features = int(matrix["modality"][()]), text(matrix["source"]), matrix["features"][()]
            target, names = text(modalities[number]["name"]), text(modalities[number]["features"])[features]
            counts = anndata.read_h5ad(result / "counts" / files[source])
            pairs = (names, names) if source == target else (links[source], links[target])
            terms.append(
                {
                    "x": prepared(summed(counts, *pairs, names), source),
                    "modality": number,
                    "features": features,
                    "c": on_simplex(batch["factors"])[matrix["cells"][()]],
                    "f": on_simplex(modalities[number]["factors"])[features],
                    "scale": float(matrix["scale"][()]),
                    "own": array(matrix["association"]),
                    "bias": array(matrix["cell_bias"])[:, None] + array(matrix["feature_bias"]),
                }
            )
        batches.append(terms)
    return batches


def refit(batches, shared, scaled, sweeps=8):
    """Carry on by dense least squares with one association, with the fitted scales or none. Batches must be whole."""
    terms = [t for batch in batches for t in batch]
    for t in terms:
        t["y"], t["w"] = centred(t["x"]), centred(t["f"] @ shared.T)[:, 1:]  # The first column follows from the rest.
        t["a"] = t["scale"] if scaled else 1.0
    for _ in range(sweeps):
        for batch in batches:
            gram = sum(t["a"] ** 2 * t["w"].T @ t["w"] / t["y"].size for t in batch)
            factors = np.linalg.solve(gram, sum(t["a"] * t["w"].T @ t["y"].T / t["y"].size for t in batch)).T
            for t in batch:
                t["z"] = t["a"] * factors
        for modality in {t["modality"] for t in terms}:
            own = [t for t in terms if t["modality"] == modality]
            count = 1 + max(t["features"].max() for t in own)
            grams, products = np.zeros((count, K - 1, K - 1)), np.zeros((count, K - 1))
            for t in own:
                grams[t["features"]] += t["z"].T @ t["z"] / t["y"].size
                products[t["features"]] += t["y"].T @ t["z"] / t["y"].size
            for t in own:
                t["w"] = np.linalg.solve(grams[t["features"]], products[t["features"], :, None])[..., 0]
    return 1000 * sum(np.mean(centred(t["y"] - t["z"] @ t["w"].T) ** 2) for t in terms)


def main():
    paths = [Path(argument) for argument in sys.argv[1:] if argument != "--refit"]
    model = h5py.File(paths[0] / "model.h5")
    batches = read_terms(paths[0], model, pd.read_csv(paths[1], sep="\t") if paths[1:] else None)
    shared = array(model["association"])
    assert shared.min() == 0 and shared.max() == 1
    written = anndata.read_h5ad(paths[0] / "integrated.h5ad").obsm["X_factors"]
    assert np.array_equal(written, np.vstack([batch["factors"][()] for batch in members(model["batches"])]))

    found = {"Full": 0.0, "Shared": 0.0, "Biases": 0.0}
    for t in (t for terms in batches for t in terms):
        residual = t["x"] - t["scale"] * t["c"] @ (shared + t["own"]) @ t["f"].T - t["bias"]
        found["Full"] += 1000 * (np.mean(residual**2) + PENALTY * np.sum(t["own"] ** 2))
        found["Shared"] += 1000 * np.mean(centred(t["x"] - t["scale"] * t["c"] @ shared @ t["f"].T) ** 2)
        found["Biases"] += 1000 * np.mean(centred(t["x"]) ** 2)
    if "--refit" in sys.argv:
        found["Scaled"], found["Unscaled"] = refit(batches, shared, True), refit(batches, shared, False)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
