"""Print the modularity of our clusters and of igraph's: GRAPH.h5ad RESOLUTION."""

import random
import sys

import anndata
import igraph
import numpy as np
import scipy.sparse as sp

data, resolution = anndata.read_h5ad(sys.argv[1]), float(sys.argv[2])
upper = sp.triu(data.obsp["connectivities"], 1).tocoo()
graph = igraph.Graph(n=data.n_obs, edges=np.c_[upper.row, upper.col])
options = {"weights": upper.data.tolist(), "resolution": resolution}
random.seed(0)
theirs = graph.community_leiden("modularity", n_iterations=-1, **options).membership
for clusters in (data.obs["leiden"].cat.codes.tolist(), theirs):
    print(graph.modularity(clusters, **options))
