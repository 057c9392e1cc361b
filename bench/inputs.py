"""Derive the benchmark's harder inputs from others: inputs.py KIND SOURCE OUT_DIR"""

import gzip
import shutil
import struct
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

RNG = np.random.default_rng(0)


def wide(source: Path, out: Path) -> None:
    """Take 48,000 cells of a case, and deal each feature's counts out to copies of it, at unequal rates."""
    names = {}
    for row in pd.read_csv(source / "samples.csv").itertuples():
        data = anndata.read_h5ad(source / row.path, backed="r")[:4000].to_memory()
        width = {"rna": 30_000, "atac": 200_000}[row.modality]
        first = np.linspace(0, width, data.n_vars + 1).astype(np.int32)
        narrow = sp.csr_matrix(data.X)
        copies, columns = np.diff(first), narrow.indices
        columns = first[columns] + (copies[columns] * RNG.random(len(columns)) ** 2).astype(np.int32)
        features = pd.Index(peak_names(width) if row.modality == "atac" else [f"gene{i}" for i in range(width)])
        names[row.modality] = pd.Series(features, data.var_names.repeat(copies))
        counts = sp.csr_matrix((narrow.data, columns, narrow.indptr), (data.n_obs, width))
        anndata.AnnData(counts, obs=data.obs, var=pd.DataFrame(index=features)).write_h5ad(out / row.path)
    links = pd.read_csv(source / "links.tsv", sep="\t")
    for modality, copies_of in names.items():
        links[modality] = links[modality].map(copies_of.groupby(level=0).agg(list))
    links = links.explode("atac")
    links["rna"] = [genes[RNG.integers(len(genes))] for genes in links["rna"]]
    links.to_csv(out / "links.tsv", sep="\t", index=False)
    shutil.copy(source / "samples.csv", out)


def peak_names(count: int) -> list[str]:
    return [f"chr{1 + i // 10_000}:{10_000 * (1 + i % 10_000)}-{10_000 * (1 + i % 10_000) + 800}" for i in range(count)]


def batches(source: Path, out: Path) -> None:
    """Cut a case into 100 batches."""
    groups = pd.read_csv(source / "samples.csv").groupby("batch", sort=False)
    sheet = []
    for (_, rows), numbers in zip(groups, np.array_split(np.arange(100), len(groups)), strict=True):
        for row in rows.itertuples():
            data = anndata.read_h5ad(source / row.path)
            for i, number in enumerate(numbers):
                sheet.append((f"batch{number}", row.modality, f"batch{number}.{row.modality}.h5ad"))
                data[i :: len(numbers)].write_h5ad(out / sheet[-1][2])
    pd.DataFrame(sheet, columns=["batch", "modality", "path"]).to_csv(out / "samples.csv", index=False)
    shutil.copy(source / "links.tsv", out)


def zipped(source: Path, out: Path) -> None:
    """Compress a case's matrices."""
    for path in source.iterdir():
        if path.suffix == ".h5ad":
            anndata.read_h5ad(path).write_h5ad(out / path.name, compression="gzip")
        else:
            shutil.copy(path, out)


def resample(source: Path, cells: int) -> anndata.AnnData:
    """Draw cells from a file, each losing its own tenth of the counts."""
    real = anndata.read_h5ad(source)
    counts = sp.csr_matrix(real.X, dtype=np.float32)[RNG.integers(real.n_obs, size=cells)]
    for lo in range(0, counts.nnz, 1 << 22):
        piece = counts.data[lo : lo + (1 << 22)]
        piece[:] = RNG.binomial(piece.astype(int), 0.9)
    counts.eliminate_zeros()
    return anndata.AnnData(counts, obs=pd.DataFrame(index=[f"cell{i}" for i in range(cells)]), var=real.var)


def large(source: Path, out: Path) -> None:
    """Write 200,000 cells as one file."""
    resample(source, 200_000).write_h5ad(out / "cells.h5ad")


def formats(source: Path, out: Path) -> None:
    """Write 30,000 cells as a gzip .h5ad, and as the folder of a Cell Ranger run."""
    data = resample(source, 30_000)
    data.write_h5ad(out / "cells.h5ad", compression="gzip")
    folder = out / "run/outs/filtered_feature_bc_matrix"
    folder.mkdir(parents=True)
    with gzip.open(folder / "matrix.mtx.gz", "wb", compresslevel=4) as file:
        scipy.io.mmwrite(file, sp.csr_matrix(data.X).T.astype(np.int32))
    features = pd.DataFrame({"id": data.var_names, "name": data.var_names, "type": "Gene Expression"})
    features.to_csv(folder / "features.tsv.gz", sep="\t", header=False, index=False)
    pd.DataFrame(index=data.obs_names).to_csv(folder / "barcodes.tsv.gz", header=False)


def fragments(_: Path, out: Path) -> None:
    """Write 10 million random fragments of 10,000 cells, half of them on 200,000 peaks, as bgzip would."""
    peaks = pd.Series(peak_names(200_000)).str.split("[:-]", expand=True)
    peaks.to_csv(out / "peaks.bed", sep="\t", header=False, index=False)
    barcodes = np.array(["".join(bases) + "-1" for bases in RNG.choice(list("ACGT"), (10_000, 16))])
    with open(out / "fragments.tsv.gz", "wb") as file:
        for chromosome, own in peaks.groupby(0, sort=False):
            n = 50 * len(own)
            start = np.sort(RNG.choice(own[1].astype(int), n) + RNG.integers(0, RNG.choice([800, 10_000], n)))
            end = start + RNG.integers(40, 500, n)
            columns = chromosome, start, end, RNG.choice(barcodes, n), RNG.geometric(0.5, n)
            text = pd.DataFrame(dict(enumerate(columns))).to_csv(sep="\t", header=False, index=False).encode()
            file.writelines(bgzf_block(text[lo : lo + 0xFF00]) for lo in range(0, len(text), 0xFF00))
        file.write(bgzf_block(b""))


def bgzf_block(text: bytes) -> bytes:
    packed = zlib.compress(text, wbits=-15)
    header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(packed) + 25)
    return header + packed + struct.pack("<II", zlib.crc32(text), len(text))


if __name__ == "__main__":
    kinds: list[Callable[[Path, Path], None]] = [wide, batches, zipped, large, formats, fragments]
    {kind.__name__: kind for kind in kinds}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
