"""Compare our graph and layout with umap-learn's: compare.py FILE.h5ad

Prints the largest difference between the graphs, and the trustworthiness of
our layout and of umap-learn's on our graph.
"""

import sys

import anndata
import numpy as np
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors
from umap.umap_ import find_ab_params, fuzzy_simplicial_set, simplicial_set_embedding

data = anndata.read_h5ad(sys.argv[1])
points, graph = data.obsm["points"], data.obsp["connectivities"]
random = np.random.RandomState(0)

search = NearestNeighbors(n_neighbors=30, algorithm="kd_tree").fit(points)
distances, index = search.kneighbors(points)
expected = fuzzy_simplicial_set(points, 30, random, "euclidean", knn_indices=index, knn_dists=distances)[0]

a, b = find_ab_params(spread=1, min_dist=0.1)
layout, _ = simplicial_set_embedding(
    points,
    graph.copy(),
    n_components=2,
    initial_alpha=1,
    a=a,
    b=b,
    gamma=1,
    negative_sample_rate=5,
    n_epochs=500,
    init="spectral",
    random_state=random,
    metric="euclidean",
    metric_kwds={},
    densmap=False,
    densmap_kwds={},
    output_dens=False,
)
print(
    abs(graph - expected).max(),
    trustworthiness(points, data.obsm["layout"], n_neighbors=15),
    trustworthiness(points, layout, n_neighbors=15),
)
