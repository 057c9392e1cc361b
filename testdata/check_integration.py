"""Check that scanpy can carry on from a result: RESULT_FOLDER."""

import json
import sys
import warnings
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scanpy as sc

folder = Path(sys.argv[1])
with warnings.catch_warnings():
    warnings.simplefilter("error")
    data = anndata.read_h5ad(folder / "integrated.h5ad")

assert data.obs_names.is_unique
assert {"batch", "barcode", "leiden", "condition", "quality"} <= set(data.obs)
assert data.obs["leiden"].value_counts(sort=False).is_monotonic_decreasing
assert data.obsm["X_umap"].shape == (data.n_obs, 2)
assert np.allclose(np.linalg.norm(data.obsm["X_scmosaic"], axis=1), 1, atol=1e-4)
factors = data.obsm["X_factors"]
assert factors.min() >= 0 and np.allclose(factors.sum(axis=1), 1, atol=1e-4)

graph, distances = data.obsp["connectivities"], data.obsp["distances"].tocoo()
assert abs(graph - graph.T).max() == 0 and graph.diagonal().max() == 0
points = data.obsm["X_scmosaic"]
assert np.allclose(distances.data, np.linalg.norm(points[distances.row] - points[distances.col], axis=1), atol=1e-3)
assert distances.nnz == data.n_obs * (sc.Neighbors(data).n_neighbors - 1)

sc.tl.leiden(data, flavor="igraph", n_iterations=2, key_added="theirs")
sc.tl.paga(data, groups="leiden")
sc.tl.diffmap(data, n_comps=3)

for batch, cells in data.obs.groupby("batch", observed=True):
    paths = list(folder.glob(f"counts/{batch}.*.h5ad"))
    assert paths
    for path in paths:
        counts = anndata.read_h5ad(path)
        assert counts.X.format == "csr" and list(counts.obs_names) == list(cells["barcode"])

markers = pd.read_csv(folder / "markers.tsv", sep="\t", dtype={"group": str})
assert list(markers.columns[:5]) == ["group", "modality", "feature", "rank", "score"]
assert set(markers["group"]) == set(data.obs["leiden"]) and set(markers["modality"]) == {"rna", "atac", "adt"}

run = json.loads((folder / "run.json").read_text())
assert all(run[key] for key in ("version", "options", "inputs", "peak_memory_bytes", "objective"))
assert {"read", "fit", "leiden", "umap", "markers", "total"} <= set(run["seconds"])
