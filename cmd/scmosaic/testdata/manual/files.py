"""Saves the simulated study, already integrated in out/, under the names and formats that the manual uses."""

import gzip
import os
import re
import shutil
import sys
from pathlib import Path

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import scipy.io

os.chdir(sys.argv[1])
ad.settings.allow_write_nullable_strings = True
truth = pd.read_csv("truth.tsv", sep="\t", index_col=["batch", "barcode"])["label"]


def read(donor, kind=None):
    folder = Path(donor, "outs/filtered_feature_bc_matrix")
    var = pd.read_csv(folder / "features.tsv.gz", sep="\t", names=["id", "name", "kind"], index_col="name")
    obs = pd.read_csv(folder / "barcodes.tsv.gz", names=["barcode"], index_col=0).rename_axis(None)
    obs["donor"], obs["cell_type"] = donor, truth[donor][obs.index]
    data = ad.AnnData(scipy.io.mmread(folder / "matrix.mtx.gz").T.tocsr(), obs, var)
    return data[:, data.var["kind"] == kind].copy() if kind else data


def write_10x(path, data):
    Path(path).parent.mkdir(exist_ok=True)
    with h5py.File(path, "w") as file:
        for name in "data", "indices", "indptr":
            file[f"matrix/{name}"] = getattr(data.X, name)
        file["matrix/shape"] = data.shape[::-1]
        for name, texts in {
            "barcodes": data.obs_names,
            "features/name": data.var_names,
            "features/id": data.var["id"],
            "features/feature_type": data.var["kind"],
        }.items():
            file[f"matrix/{name}"] = np.array(list(texts), dtype="S")


def write_fragments(path, peaks):
    """Each count becomes a short fragment in the middle of its peak."""
    places, counts = [re.split("[:-]", name) for name in peaks.var_names], peaks.X.tocoo()
    barcodes = list(peaks.obs_names)
    with gzip.open(path, "wt", compresslevel=1) as file:
        for cell, peak in zip(counts.row, counts.col, strict=True):
            contig, start, end = places[peak]
            middle = (int(start) + int(end)) // 2
            file.write(f"{contig}\t{middle - 20}\t{middle + 20}\t{barcodes[cell]}\t1\n")
    return places


RNA, ATAC, ADT = "Gene Expression", "Peaks", "Antibody Capture"
for folder, donor in {
    "donor1": "donor1",
    "donor2": "donor2",
    "multiome": "donor1",
    "cite": "donor3",
    ".": "donor3",
}.items():
    write_10x(f"{folder}/filtered_feature_bc_matrix.h5", read(donor))
for folder, donor in {"donor1": "donor1", "donor2": "donor2", "nuclei": "donor5", ".": "donor5"}.items():
    peaks = read(donor, ATAC)
    write_10x(f"{folder}/filtered_peak_bc_matrix.h5", peaks)
    places = write_fragments(f"{folder}/fragments.tsv.gz", peaks)
Path("peaks.bed").write_text("".join("\t".join(place) + "\n" for place in places))
Path("barcodes.tsv").write_text("\n".join(peaks.obs_names))
peaks.write("atac.h5ad")
read("donor2", RNA).write("donor2.h5ad")
read("donor3", RNA).write("rna.h5ad")
read("donor3", ADT).to_df().to_csv("protein.csv")
ad.concat([read(donor, RNA) for donor in ("donor4", "donor8")], index_unique="-").write("atlas.h5ad")
with open("genes.gtf", "rb") as plain, gzip.open("genes.gtf.gz", "wb") as packed:
    shutil.copyfileobj(plain, packed)

# Known types for the result, another tool's embedding, and scores of motifs.
cells = ad.read_h5ad("out/integrated.h5ad")
cells.obs["cell_type"] = truth[list(zip(cells.obs["batch"], cells.obs["barcode"], strict=True))].to_numpy()
cells.write("out/integrated.h5ad")
ad.AnnData(obs=cells.obs.rename(columns={"batch": "donor"}), obsm={"X_pca_harmony": cells.obsm["X_scmosaic"]}).write(
    "harmony.h5ad"
)
motifs = np.random.default_rng(0).normal(size=(peaks.n_obs, 3))
pd.DataFrame(motifs, peaks.obs_names, ["SPI1", "EBF1", "TCF7"]).to_csv("deviations.csv")
Path("motifs.csv").write_text("batch,modality,path\ndonor5,motif,deviations.csv\n")
