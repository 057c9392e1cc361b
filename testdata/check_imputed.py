"""Check the export of TestImpute: its predictions are marked, and right in cells that lack the modality."""

import sys

import mudata
import pandas as pd
from sklearn.metrics import roc_auc_score

whole = mudata.read(sys.argv[1])
truth = pd.read_csv(sys.argv[2], sep="\t").set_index(["batch", "barcode"])
labels = truth["label"].loc[list(zip(whole.obs["batch"], whole.obs["barcode"], strict=True))].to_numpy()

for modality, marker in (("adt", "CD20"), ("rna", "MS4A1")):
    predicted = whole[f"{modality}_imputed"]
    assert predicted.uns["imputed"]["modality"] == modality
    assert predicted.shape == (whole.n_obs, whole[modality].n_vars) and predicted.X.min() >= 0
    name = next(name for name in predicted.var_names if name.split("_")[0] == marker)
    assert predicted.var["accuracy"][name] > 0.6 and predicted.var["accuracy_test"][name] == "modality hidden"
    lacking = ~whole.obs_names.isin(whole[modality].obs_names)
    assert roc_auc_score(labels[lacking] == "B", predicted[lacking, name].X.ravel()) > 0.95
