"""Check the files of TestExportOpensInPython with mudata and anndata."""

import sys
import warnings

import anndata
import mudata

warnings.simplefilter("error")
warnings.filterwarnings("ignore", category=FutureWarning)  # mudata announces its next version
warnings.filterwarnings("ignore", ".*var_names")  # a protein is there both measured and imputed
whole, proteins = mudata.read(sys.argv[1]), anndata.read_h5ad(sys.argv[2])

assert list(whole.mod) == ["rna", "adt", "adt_imputed"]
assert list(whole.obs["batch"]) == ["one", "one", "two", "two"]
assert whole.obsm["X_scmosaic"][3, 1] == 3.5 and whole.obsp["connectivities"][2, 3] == 3
assert list(whole.obsmap["adt"].ravel()) == [0, 0, 1, 2]

rna = whole["rna"][:, ["CD3E", "LYZ", "MS4A1"]]
assert whole["rna"].X.has_canonical_format
assert rna.X.toarray().tolist() == [[0, 1, 2], [3, 0, 4], [5, 6, 0], [7, 0, 0]]
assert list(rna.var["measured_in_all"]) == [True, True, False] and rna.varm["measured"][2].tolist() == [1, 0]
assert whole["adt_imputed"].X.tolist() == whole.obsm["X_scmosaic"].tolist()
assert list(whole["adt_imputed"].var["accuracy"]) == [0.75, 0.25]

for data in (whole["adt"], proteins):
    assert list(data.obs_names) == list(whole.obs_names[2:])
    assert data.X.toarray().tolist() == [[8, 9], [10, 11]]
assert proteins.obsm["X_umap"].tolist() == [[2, 2.5], [3, 3.5]]
assert proteins.obsp["connectivities"].toarray().tolist() == [[0, 3], [3, 0]]
