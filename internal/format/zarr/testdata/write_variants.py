"""Write stores with each of zarr's options into a folder, with what zarr reads from them.

The two files named seed-*.zip are the ones kept beside this script.
"""

import itertools
import shutil
import sys
import warnings
from pathlib import Path

import numcodecs
import numpy as np
import zarr
from expect import expect_refusals, expect_values
from zarr import codecs

warnings.simplefilter("ignore")  # about types that version 3 has not settled
FOLDER = Path(sys.argv[1])
RANDOM = np.random.default_rng(1)
WORDS = np.array(["größe", "", "", "", "b" * 300], np.dtypes.StringDType())
RECORDS = np.array([("é", 1, b"ab"), ("", 0, b""), ("xyz", -2, b"c")], [("s", "U3"), ("n", "i2"), ("b", "S2")])


def counts(*shape, dtype="i4"):
    return RANDOM.poisson(3, shape).astype(dtype)


def write_common(root):
    root.attrs.update(a0="größe", a1=["a", ""], flag=True, shape=[3, 4], real=[0.5, 2], none=[], number=7)
    for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 >i4 >f8".split():
        root.create_array(f"types/{code.replace('?', 'bool').replace('>', 'big ')}", data=counts(5, 3, dtype=code))
    root.create_array("words", data=WORDS, chunks=(2,))
    root.create_array("word", data=WORDS[0:1].reshape(()))
    root.create_array("scalar", data=np.array(2.5))
    root.create_array("empty", shape=(0, 3), dtype="f4")
    root.create_array("utf32", data=np.array(["größe", "", "𝛽"]), chunks=(1,))
    root.create_array("bytes", data=np.array([b"ab", b""]), chunks=(1,))
    root.create_array("records", data=RECORDS, chunks=(1,))
    root.create_array("cube", data=counts(5, 6, 7), chunks=(2, 4, 3), compressors=None)
    for dtype, fill in [("i2", -3), ("f4", 1.5), (">f8", -2), ("?", True), ("u8", 2**63)]:
        root.create_array(f"fill {fill}", shape=(5, 4), chunks=(2, 3), dtype=dtype, fill_value=fill)[3, 3] = 0
    for name, separator in itertools.product(["v2", "default"][: root.metadata.zarr_format - 1], "./"):
        encoding = {"name": name, "separator": separator}
        root.create_array(
            f"keys {name} {ord(separator)}", data=counts(4, 4), chunks=(2, 2), chunk_key_encoding=encoding
        )


def write_version_2(root):
    for name in ["Zlib", "GZip", "BZ2", "LZ4", "Zstd"]:
        compressor = getattr(numcodecs, name)()
        root.create_array(name, data=counts(999), compressors=compressor, filters=[numcodecs.Shuffle(4)])
        root.create_array(f"{name} words", data=WORDS, compressors=compressor)
    for name, shuffle, dtype in itertools.product(["blosclz", "lz4", "lz4hc", "zlib", "zstd"], range(3), ["u1", "f8"]):
        blosc = numcodecs.Blosc(name, shuffle=shuffle, blocksize=2048)
        root.create_array(f"{name} {shuffle} {dtype}", data=counts(9003, dtype=dtype), compressors=blosc)
    far = np.concatenate([np.tile(RANDOM.integers(256, size=9000, dtype="u1"), 9), np.zeros(2000, "u1")])
    root.create_array("far matches", data=far, compressors=numcodecs.Blosc("blosclz", 9, shuffle=0))
    root.create_array("column-major", data=counts(5, 6, 7), chunks=(2, 4, 3), order="F")
    root.create_array("column-major words", data=WORDS[1:].reshape(2, 2), order="F")


def write_version_3(root):
    for name, compressors in {
        "gzip": codecs.GzipCodec(),
        "blosc": codecs.BloscCodec(shuffle="bitshuffle"),
        "checked": [codecs.ZstdCodec(checksum=True), codecs.Crc32cCodec()],
    }.items():
        root.create_array(name, data=counts(1024), compressors=compressors)
    root.create_array("big-endian", data=counts(9), serializer=codecs.BytesCodec(endian="big"))
    transposes = [codecs.TransposeCodec(order=(1, 2, 0)), codecs.TransposeCodec(order=(0, 2, 1))]
    root.create_array("transposed", data=counts(5, 6, 7), chunks=(2, 4, 3), filters=transposes)
    root.create_array("sharded words", data=WORDS, chunks=(2,), shards=(4,))
    for place in ["start", "end"]:
        shards = {"shape": (4, 6), "index_location": place}
        root.create_array(place, data=counts(9, 11), chunks=(2, 3), shards=shards)
        root.create_array(f"{place} holes", shape=(9, 11), dtype="i4", chunks=(2, 3), shards=shards)[5, 7] = 1


for version, write in [(2, write_version_2), (3, write_version_3)]:
    path = FOLDER / f"v{version}.zarr"
    root = zarr.open_group(path, zarr_format=version)
    write_common(root)
    write(root)
    expect_values(path, root)
    shutil.copy(f"{path}.json", shutil.make_archive(path, "zip", FOLDER, path.name) + ".json")

    path = FOLDER / f"seed-v{version}.zip"
    with zarr.storage.ZipStore(path, mode="w") as store:
        root = zarr.open_group(store, mode="w", zarr_format=version)
        root.attrs["a0"] = "replaced"
        root.attrs.update(a0="text", a1=[1, 2])
        root.create_array("records", data=RECORDS)
        root.create_array("words", data=WORDS)
        options = {"shards": (4, 6)} if version == 3 else {"order": "F", "compressors": numcodecs.Blosc()}
        root.create_array("numbers", data=counts(4, 6), chunks=(4, 3), **options)
    expect_values(path, zarr.open_group(zarr.storage.ZipStore(path), mode="r"))

path = FOLDER / "refused.zarr"
root = zarr.open_group(path, zarr_format=3)
root.create_array("complex", data=np.array([1j]))
root.create_array("codec", data=counts(9), compressors={"name": "numcodecs.lzma", "configuration": {}})
root.create_array("giant", shape=(10**6, 10**6), dtype="f4", chunks=(1000, 1000))
for name, options in {"chunk": {}, "shard": {"shards": (99,)}, "metadata": {}}.items():
    root.create_array(name, data=counts(99), chunks=(99,), **options)
    victim = path / name / ("zarr.json" if name == "metadata" else "c/0")
    victim.write_bytes(victim.read_bytes()[:-9])
expect_refusals(
    path,
    {
        "absent": "absent: not found",
        "../v3.zarr": "not found",
        "complex": "unsupported type",
        "codec": "numcodecs.lzma",
        "giant": "more than a file of this size can hold",
        "chunk": "damaged",
        "shard": "checksum",
        "metadata": "zarr.json is damaged",
    },
)
