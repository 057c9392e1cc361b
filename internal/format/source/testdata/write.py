"""Save the counts of source_test.go into a folder, in the ways that Python's libraries do."""

import shutil
import sys
import warnings
from pathlib import Path

import anndata
import h5py
import mudata
import numpy as np
import pandas as pd
from scipy import sparse

warnings.simplefilter("ignore")
anndata.settings.allow_write_nullable_strings = True
out = Path(sys.argv[1])
cells = ["AAACCTGA-1", "CCGTACGT-1", "TTTGGTCA-1"]
genes = ["CD3E", "MS4A1", "LYZ", "RPL10"]
ids = [f"ENSG{i:011}" for i in range(4)]
counts = np.array([[1, 0, 0, 30], [0, 2, 0, 41], [0, 0, 5, 0]], np.float32)
logged = np.log1p(counts * 3.3)
scaled = logged - logged.mean(0)
proteins = pd.DataFrame([[7, 0], [8, 100], [0, 9]], cells, ["CD3", "CD19"])


def annotated(x, features=genes, **rest):
    return anndata.AnnData(x, pd.DataFrame(index=cells), pd.DataFrame(index=features), **rest)


def save(name, data, change=None, **options):
    data.write_h5ad(out / f"{name}.h5ad", **options)
    if change:
        with h5py.File(out / f"{name}.h5ad", "r+") as file:
            change(file)


def replace(file, path, values):
    del file[path]
    file[path] = values


def write_plain():
    for layout in (sparse.csr_matrix, sparse.csc_matrix, np.array):
        for dtype, compression in (("f4", None), ("f8", "gzip"), ("u2", "lzf"), ("i8", "gzip")):
            save(f"rna.{layout.__name__}-{dtype}", annotated(layout(counts.astype(dtype))), compression=compression)
    untidy = ([10, 1, 0, 20, 41, 2, 5], [3, 0, 1, 3, 3, 1, 2], [0, 4, 6, 7])
    save("rna.untidy", annotated(sparse.csr_matrix(untidy, (3, 4), np.float32)))
    for version in (2, 3):
        anndata.settings.zarr_write_format = version
        annotated(sparse.csr_matrix(counts)).write_zarr(out / f"rna.v{version}.zarr")
        shutil.make_archive(out / f"rna.v{version}-inside.zarr", "zip", out / f"rna.v{version}.zarr")
        shutil.make_archive(out / f"rna.v{version}-folder.zarr", "zip", out, f"rna.v{version}.zarr")


def write_processed():
    save("rna.layer", annotated(logged, layers={"ambiguous": counts * 2, "counts": sparse.csc_matrix(counts)}))
    save("rna.other-layer", annotated(scaled, layers={"empty": counts * 0, "magic": counts * 1.3, "original": counts}))
    save("rna.corrected", annotated(np.ceil(counts / 2), layers={"counts": counts}))
    data = annotated(sparse.csr_matrix(counts))
    data.raw = data.copy()
    data = data[:, :2].copy()
    data.X = scaled[:, :2]
    save("rna.raw", data)
    save("logged", annotated(logged, layers={"scaled": scaled, "spliced": counts}))
    save("scaled", annotated(scaled))


def write_annotated():
    data = annotated(counts, ids)
    data.var["feature_name"], data.var["feature_type"] = pd.Categorical(genes), ["protein_coding", "lncRNA"] * 2
    data.obs_names = pd.array(cells, "string")
    data.obs["donor"], data.obs["age"] = pd.array(["a", None, "b"], "string"), pd.array([30, 40, None], "Int64")
    data.obs["future"] = pd.Categorical(["x", "y", "x"])
    save("rna.columns", data, lambda file: file["obs/future"].attrs.modify("encoding-type", "unheard-of"))
    save("cite.obsm", annotated(counts, obsm={"protein_expression": proteins, "X_protein_pca": scaled}))
    save("cite.obsm-array", annotated(counts, obsm={"protein": proteins.values}, uns={"protein_names": list(proteins)}))
    data = annotated(np.hstack([counts, proteins.values]), genes + list(proteins))
    data.var["feature_types"] = ["Gene Expression"] * 4 + ["Antibody Capture"] * 2
    save("cite.types", data)
    modalities = {
        "RNA": annotated(logged, layers={"counts": counts}),
        "prot": annotated(proteins.values, list(proteins)),
    }
    data = mudata.MuData(modalities)
    data.obs["donor"] = ["a", "a", "b"]
    data.write_h5mu(out / "cite.mu.h5mu")
    data.write_zarr(out / "cite.mu.zarr")


def write_others():
    with h5py.File(out / "rna.layers.loom", "w") as file:
        file.create_dataset("matrix", data=logged.T, chunks=(2, 2), compression="gzip")
        file["layers/counts"], file["row_attrs/Gene"], file["col_attrs/CellID"] = counts.T, genes, cells
    with h5py.File(out / "rna.from-r.h5ad", "w") as file:  # fixed strings, attributes as arrays, numbers as doubles
        x = sparse.csc_matrix(counts)
        file["X/data"], file["X/indices"], file["X/indptr"] = (
            part.astype("f8") for part in (x.data, x.indices, x.indptr)
        )
        file["X"].attrs.update({"encoding-type": np.array([b"csc_matrix"]), "shape": [3.0, 4.0]})
        for table, names in (("obs", cells), ("var", genes)):
            file[f"{table}/_index"] = np.array(names, "S")
            file[table].attrs.update({"_index": np.array([b"_index"]), "column-order": np.array([])})


def make_giant(file):
    """Declare billions of entries, which take no room until they are written."""
    file["X"].attrs["shape"] = [3, 200_000_000]
    replace(file, "X/indptr", [0] + [3_000_000_000] * 3)
    for name in ("X/data", "X/indices"):
        del file[name]
        file.create_dataset(name, (3_000_000_000,), "i4", chunks=(1 << 16,))


def write_damaged():
    for name, path, values in (
        ("falling", "X/indptr", [0, 4, 2, 5]),
        ("overflowed", "X/indptr", [0, 2, 4, -(2**31)]),
        ("too-long", "X/indptr", [0, 2, 4, 9]),
        ("outside", "X/indices", [0, 3, 1, 4, 2]),
        ("wrapping", "X/indices", [0, 3, 1, 2**32 + 3, 2]),
        ("names", "var/_index", genes[:3]),
    ):
        save(f"bad.{name}", annotated(sparse.csr_matrix(counts)), lambda f, p=path, v=values: replace(f, p, v))
    save("bad.giant", annotated(sparse.csr_matrix(counts)), make_giant)
    save("bad.encoding", annotated(sparse.csr_matrix(counts)), lambda f: f["X"].attrs.modify("encoding-type", "coo"))
    save("unsound", annotated(np.where(counts == 5, np.nan, np.where(counts == 2, -2, counts))))


for write in (write_plain, write_processed, write_annotated, write_others, write_damaged):
    write()
