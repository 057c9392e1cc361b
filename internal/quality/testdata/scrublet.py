"""Add 5% summed pairs of unlike cells to a data set, save it, and print the AUROC of scanpy's Scrublet.

scrublet.py IN.h5ad OUT.h5ad
"""

import sys

import anndata
import numpy as np
import scanpy as sc
import scipy.sparse as sp
from sklearn.metrics import roc_auc_score

cells = anndata.read_h5ad(sys.argv[1])
counts, types = sp.csr_matrix(cells.X), cells.obs["cell_type"].to_numpy()
first, second = np.random.default_rng(0).integers(cells.n_obs, size=(2, cells.n_obs))
unlike = np.flatnonzero(types[first] != types[second])[: cells.n_obs // 20]
mixed = anndata.AnnData(sp.vstack([counts, counts[first[unlike]] + counts[second[unlike]]], "csr"), var=cells.var)
mixed.obs["added"] = np.arange(mixed.n_obs) >= cells.n_obs
mixed.write_h5ad(sys.argv[2])
sc.pp.scrublet(mixed, threshold=0.25)
print(roc_auc_score(mixed.obs["added"], mixed.obs["doublet_score"]))
