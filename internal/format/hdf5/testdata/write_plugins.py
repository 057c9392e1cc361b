"""Write plugins.h5, which is kept so that the tests need neither hdf5plugin nor PyTables."""

import h5py
import hdf5plugin
import numpy as np
import tables

ramp = np.arange(1200, dtype="i2") % 1000
with tables.open_file("plugins.h5", "w") as file:
    file.create_carray(
        "/", "pytables", obj=ramp, filters=tables.Filters(5, "blosc", fletcher32=True), chunkshape=(700,)
    )
with h5py.File("plugins.h5", "r+") as file:
    filters = {"zstd": hdf5plugin.Zstd(), "lz4": hdf5plugin.LZ4(nbytes=1000), "bzip2": hdf5plugin.BZip2()}
    for name, options in filters.items():
        file.create_dataset(name, data=ramp, chunks=(700,), shuffle=True, **options)
