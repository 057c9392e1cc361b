"""Time another tool at one of scmosaic's jobs: peers.py JOB PATH

Prints wall seconds. They leave out starting Python and, unless reading is the job, the files.
"""

import sys
import time
from collections.abc import Callable

import anndata
import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, svds

Job = Callable[[], object]


def axes(path: str) -> Job:
    """Find 50 axes of the centred sparse matrix of a correspondence analysis, and nothing else of Cell-ID."""
    counts = sp.csr_matrix(anndata.read_h5ad(path).X, dtype=np.float64)
    counts = counts[:, counts.getnnz(axis=0) >= 5]
    x = (sp.diags(1e4 / counts.sum(axis=1).A1) @ counts).log1p()
    x = x @ sp.diags(1 / x.max(axis=0).toarray().ravel())
    mean = x.mean(axis=0).A1
    scale = 1 / np.sqrt(mean * (1 - mean))
    x, mean = (x @ sp.diags(scale)).tocsr(), mean * scale
    transposed = x.T
    centred = LinearOperator(
        x.shape,
        matvec=lambda v: x @ v.ravel() - mean @ v.ravel(),
        rmatvec=lambda u: transposed @ u.ravel() - mean * u.sum(),
        dtype=x.dtype,
    )
    return lambda: svds(centred, k=50, random_state=0)


def read_h5ad(path: str) -> Job:
    return lambda: anndata.read_h5ad(path)


def read_10x(path: str) -> Job:
    import scanpy

    return lambda: scanpy.read_10x_mtx(path)


def leiden(path: str) -> Job:
    import scanpy

    data = anndata.read_h5ad(path)
    return lambda: scanpy.tl.leiden(data, resolution=1, flavor="igraph", n_iterations=2)


if __name__ == "__main__":
    job = {prepare.__name__: prepare for prepare in (axes, read_h5ad, read_10x, leiden)}[sys.argv[1]](sys.argv[2])
    start = time.perf_counter()
    job()
    print(time.perf_counter() - start)
