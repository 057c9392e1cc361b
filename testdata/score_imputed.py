"""Score predictions for the hidden pairs of a benchmark case: score_imputed.py CASE SOURCE TARGET RESULT.h5ad

Prints three means over features: the correlation of our predictions with the hidden values, the accuracy that
we stated, and the correlation for the mean of the 30 nearest bridge cells in the best of four PCA spaces.
"""

import sys

import anndata
import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

case, source, target, path = sys.argv[1:]
truth = pd.read_csv(f"{case}/truth.tsv", sep="\t")


def in_order(data, batch, barcodes):
    """Sort a batch's cells by their hidden pair."""
    pairs = truth[truth["batch"] == batch].set_index("barcode")["pair"]
    return data[np.argsort(pairs[barcodes].to_numpy())]


def normalised(modality):
    """Return the values of the bridge above those of the unpaired batch, and the features."""
    bridge, rest = (anndata.read_h5ad(f"{case}/{batch}.{modality}.h5ad") for batch in ("bridge", f"{modality}_only"))
    x = sp.vstack([bridge.X, in_order(rest, f"{modality}_only", rest.obs_names).X], "csr", np.float32)
    if modality == "atac":
        x = x.sign()
    depth = np.asarray(x.sum(1)).ravel()
    if modality == "atac":
        return sp.diags((depth / np.median(depth)) ** -0.5) @ x, bridge.var_names
    scale = np.exp(-np.asarray(x.log1p().mean(1)).ravel()) if modality == "adt" else np.median(depth) / depth
    return (sp.diags(scale) @ x).log1p(), bridge.var_names


def mean_correlation(a, b):
    a, b = a - a.mean(0), b - b.mean(0)
    return np.mean((a * b).sum(0) / np.maximum(np.sqrt((a * a).sum(0) * (b * b).sum(0)), 1e-20))


result = anndata.read_h5ad(path)
result = result[result.obs["batch"] == f"{source}_only"]
result = in_order(result, f"{source}_only", result.obs["barcode"].to_numpy())
values, features = normalised(target)
values = values[:, features.get_indexer(result.var_names)].toarray()
paired = len(values) - result.n_obs
# A feature that is seen in a handful of cells has no correlation to speak of.
seen = (values[:paired] > 0).sum(0) >= 10
values, result = values[:, seen], result[:, seen]

x, _ = normalised(source)
variance = np.asarray(x.power(2).mean(0) - np.square(x.mean(0))).ravel()
kept = np.argsort(-variance)[: np.count_nonzero(variance) if source == "atac" else 2000]
baselines = []
for scale in (np.ones(len(kept)), variance[kept] ** -0.5):
    space = PCA(min(30, len(kept) - 1), random_state=0).fit_transform(x[:, kept] @ sp.diags(scale))
    for axes in (10, 30):
        nearest = NearestNeighbors(n_neighbors=30).fit(space[:paired, :axes]).kneighbors_graph(space[paired:, :axes])
        baselines.append(mean_correlation(nearest @ values[:paired] / 30, values[paired:]))

print(mean_correlation(np.asarray(result.X), values[paired:]), result.var["accuracy"].mean(), max(baselines))
