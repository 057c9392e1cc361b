"""Check with h5py the files that writeSample made, then edit them as a user might."""

import sys

import h5py
import numpy as np
from numpy.testing import assert_array_equal


def ramp(length, dtype):
    return (np.arange(length) % 1000).astype(dtype)


def check(file):
    assert file.attrs["text"] == "größe"
    assert list(file.attrs["texts"]) == ["a", "", "ç"]
    assert len(file.attrs["none"]) == 0
    assert file.attrs["flag"] is np.True_
    assert list(file.attrs["shape"]) == [3, 4]
    assert file["scalar"][()] == 2.5
    assert file["scalar"].attrs["unit"] == "µm"
    assert file["word"].asstr()[()] == "long" * 300_000
    assert list(file["barcodes"].asstr()[:]) == [f"cell-é-{i}" for i in range(70_000)]
    assert list(file["blanks"].asstr()[:]) == [""] * 70_000
    assert {name: item[()] for name, item in file["many"].items()} == {f"β{i}": i % 100 for i in range(300)}
    for name, expected in {
        "flags": np.array([True, False, True]),
        "matrix": ramp(12, "u2").reshape(3, 4),
        "empty": np.zeros((0, 4), "f4"),
        "data": ramp(22_000, "f4"),
        "indices": ramp(2_200_000, "i8"),
        "rows": ramp(66_000, "f8").reshape(-1, 100),
        "unused": np.zeros(0, "i4"),
    }.items():
        assert_array_equal(file[name][:], expected, strict=True)


for path, compression in zip(sys.argv[1:], [None, "gzip"], strict=True):
    with h5py.File(path, "r+") as file:
        check(file)
        assert file["indices"].compression == compression
        file["many/extra"] = "added"
        del file["many/extra"]
        file.attrs["note"] = "added"
        file["indices"][-5:] = file["indices"][-5:]
    with h5py.File(path) as file:
        check(file)
