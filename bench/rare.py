"""Say whether the rarest types kept clusters of their own: rare.py TRUTH_TSV INTEGRATED_H5AD

Prints a tab-separated row for each: its cells, the share of them in its main cluster, and that cluster's purity.
"""

import sys

import anndata
import h5py
import pandas as pd

RAREST = 3

if __name__ == "__main__":
    with h5py.File(sys.argv[2]) as file:
        obs = pd.DataFrame({name: anndata.io.read_elem(file["obs"][name]) for name in ("batch", "barcode", "leiden")})
    cells = pd.read_csv(sys.argv[1], sep="\t").merge(obs, on=["batch", "barcode"])
    table = pd.crosstab(cells["label"], cells["leiden"])
    for label, size in table.sum(axis=1).nsmallest(RAREST).items():
        cluster = table[table.loc[label].idxmax()]
        print(label, size, f"{cluster[label] / size:.1%}", f"{cluster[label] / cluster.sum():.1%}", sep="\t")
