# R has its own environment, since hdf5r would hold h5py back to an older HDF5.
channels: [conda-forge]
dependencies:
  - r-seurat>=5
  - r-hdf5r
