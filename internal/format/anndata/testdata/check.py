"""Check the files of TestPythonReadsWhatWeWrite with anndata, which must not warn."""

import sys
import warnings

import anndata
import numpy as np
import pandas as pd

warnings.simplefilter("error")
sparse, dense, bare = files = [anndata.read_h5ad(path) for path in sys.argv[1:]]
assert sparse.X.toarray().tolist() == dense.X.tolist() == [[1, 2], [0, 0], [0, 3]]
assert list(sparse.var_names) == ["CD3", "CD4"] and sparse.varm["loading"].tolist() == [[7], [8]]
assert bare.X is None and bare.shape == (3, 0)
for data in files:
    obs = data.obs
    assert list(obs.index) == ["a", "β", "c"]
    assert list(obs) == ["type", "note", "größe", "depth", "doublet", "CD4_CD8", "_index_", "unnamed"]
    assert list(obs["type"].cat.codes) == [1, -1, 0] and list(obs["type"].cat.categories) == ["B", "T"]
    assert obs["depth"].dtype == np.int64 and obs["doublet"].dtype == bool
    assert obs["CD4_CD8"].equals(pd.Series([1, None, 3], obs.index, "Int64"))
    assert obs["_index_"].equals(pd.Series([True, None, False], obs.index, "boolean"))
    assert list(obs["unnamed"]) == ["latin\ufffd", "nul\ufffd", "ok"]
    assert data.obsm["X_umap"][2, 1] == 6 and data.obsp["connectivities"][0, 2] == 1
    assert data.uns["neighbors"] == {"k": 30, "method": "umap"} and list(data.uns["names"]) == ["p", "q"]
