# The programs that the tests compare scmosaic with, and the linters that are not written in Go.
channels: [conda-forge]
dependencies:
  - python=3.14
  - anndata
  - h5py
  - mudata
  - muon
  - python-igraph
  - scanpy
  - scikit-learn
  - umap-learn
  - zarr>=3
  - mypy
  - ruff
  - shellcheck
