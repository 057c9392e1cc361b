"""Write files with each of h5py's options into a folder, with what h5py reads from them.

The two files named seed-*.h5 are the ones kept beside this script.
"""

import itertools
import sys
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
from expect import expect_refusals, expect_values

FOLDER = Path(sys.argv[1])
RANDOM = np.random.default_rng(1)
TEXT = h5py.string_dtype()


@contextmanager
def sample(name, **options):
    path = FOLDER / f"{name}.h5"
    with h5py.File(path, "w", **options) as file:
        yield file
    with h5py.File(path) as file:
        expect_values(path, file)


def counts(*shape, dtype="i4"):
    return RANDOM.poisson(3, shape).astype(dtype)


def write_types(group):
    for order, code in itertools.product("<>", "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()):
        values = RANDOM.normal(0, 30, (3, 4))
        group[order + code] = group.attrs[order + code] = (abs(values) if "u" in code else values).astype(order + code)
    group["half"] = np.arange(0x7C00, dtype="u2")[::7].view("f2")
    group["bool"], group["scalar"], group["word"], group["empty"] = [True, False], 2.5, "größe", np.zeros((0, 3))
    group["fixed"] = np.array([b"a", b"", b"longest"])
    group["variable"] = group.attrs["variable"] = np.array([["é", ""], ["b" * 5000, "c"]], TEXT)
    group["enum"] = np.array([-1, 7], h5py.enum_dtype({"low": -1, "high": 7}, ">i2"))
    group.create_dataset("unwritten strings", (3,), TEXT)
    group.create_dataset("array type", (2,), ("f4", (2, 3)), chunks=(1,))[:] = counts(2, 2, 3)
    group["named type"] = np.dtype("f4")
    group.create_dataset("committed", data=counts(4), dtype=group["named type"])
    group.attrs.create("committed", counts(4), dtype=group["named type"])
    fields = [("index", "S5"), ("n", ">i2"), ("pca", "f4", (3,)), ("name", TEXT), ("inner", [("a", "?"), ("b", "f8")])]
    rows = [(b"cell%d" % i, i, (i, 2, 3), "ü" * i, (i % 2, i / 2)) for i in range(9)]
    group["records"] = np.array(rows, fields)
    group.create_dataset("aligned", data=np.array(rows, np.dtype(fields, align=True)), compression="gzip", chunks=(4,))


def create(group, name, values, configure):
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    configure(properties)
    space = h5py.h5s.create_simple(values.shape)
    h5py.Dataset(h5py.h5d.create(group.id, name.encode(), h5py.h5t.STD_I32LE, space, properties))[...] = values


def write_layouts(group):
    create(group, "compact", counts(2, 3), lambda p: p.set_layout(h5py.h5d.COMPACT))
    create(
        group, "implicit", counts(5, 7), lambda p: (p.set_chunk((2, 3)), p.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY))
    )
    group.create_dataset("unwritten", (3, 2), "f4", fillvalue=1.5)
    group.create_dataset("no chunks", (3, 2), "f4", chunks=(2, 2), fillvalue=2)
    limits = [None, (9, 12), (None, 7), (8, None), (None, None)]
    for compression, (i, limit) in itertools.product([None, "gzip"], enumerate(limits)):
        options = {"compression": compression, "maxshape": limit}
        group.create_dataset(f"{compression} {i}", data=counts(5, 7), chunks=(2, 3), **options)
        group.create_dataset(f"{compression} {i} single", data=counts(5, 7), chunks=(5, 7), **options)
        group.create_dataset(f"{compression} {i} holes", (5, 7), "i2", chunks=(2, 3), fillvalue=-3, **options)[3, 4] = 1
    group.create_dataset("cube", data=counts(5, 6, 7), chunks=(2, 4, 3), maxshape=(6, None, 9))
    group.create_dataset("shrunk", data=counts(9, 9), chunks=(2, 2)).resize((3, 5))


def write_large_indexes(group):
    group.create_dataset("paged", data=counts(2500), chunks=(1,))
    group.create_dataset("deep tree", data=counts(70, 70), chunks=(1, 1), maxshape=(None, None))
    group.create_dataset("secondary blocks", data=counts(3000), chunks=(1,), maxshape=(None,), compression="lzf")
    for name, limit in [("missing pages", None), ("paged blocks", (None,))]:
        group.create_dataset(name, (140_000,), "i1", chunks=(1,), maxshape=limit)[[3, 2100, 132_200, 139_999]] = 5


def write_filters(group):
    filters = {
        "gzip": {"compression": "gzip"},
        "lzf": {"compression": "lzf"},
        "szip": {"compression": "szip"},
        "szip unpredicted": {"compression": "szip", "compression_opts": ("ec", 32)},
        "shuffle": {"shuffle": True},
        "fletcher": {"fletcher32": True},
        "all": {"compression": 9, "shuffle": True, "fletcher32": True},
    }
    for (name, options), dtype in itertools.product(filters.items(), ["u1", "i2", "f4", "f8"]):
        group.create_dataset(f"{name} {dtype}", data=counts(2000, dtype=dtype), chunks=(777,), **options)
    for dtype, share in itertools.product(["u1", ">i2", "f4"], [0.002, 0.1, 0.5]):
        values = (RANDOM.normal(0, 200 * share, (9, 700)) * (RANDOM.random((9, 700)) < share)).astype("i2")
        group.create_dataset(f"szip {dtype} {share}", data=values.astype(dtype), compression="szip", chunks=(4, 700))
        group.create_dataset(f"szip flags {dtype} {share}", data=(values != 0).astype(dtype), compression="szip")
    group.create_dataset("filter skipped", data=RANDOM.integers(256, size=999, dtype="u1"), compression="lzf")
    group.create_dataset("text", data=["a", "bé"] * 50, compression="gzip", shuffle=True, chunks=(30,))
    for dtype, digits in [("i1", 0), (">i2", 0), ("i4", 7), ("i4", 32), ("u8", 0), ("f4", 2), (">f8", 3)]:
        values = (RANDOM.normal(0, 9, 100).round(1) + 50 * (dtype == "u8")).astype(dtype)
        group.create_dataset(f"scale {dtype} {digits}", data=values, chunks=(30,), scaleoffset=digits)
    group.create_dataset("scale full range", data=np.array([-128, 127, 3], "i1"), scaleoffset=0)
    group.create_dataset("scale constant", data=np.full(9, 4), scaleoffset=0, fillvalue=4)


def write_groups(group, size):
    group["nested/deep/values"] = counts(3)
    group["absolute"], group["relative"] = (
        h5py.SoftLink(f"{group.name}/nested/deep"),
        h5py.SoftLink("./absolute/values"),
    )
    group["hard"] = group["nested/deep/values"]
    for i in range(size):
        group[f"membér {i}" if i > size / 2 else f"member {i}"] = i
        group.attrs[f"a{i}"] = "x" * (i % 50)
    del group["member 2"], group.attrs["a2"]


for version, options in {
    "earliest": {"libver": "earliest"},
    "ordered": {"track_order": True, "userblock_size": 1024},
    "v108": {"libver": ("v108", "v108")},
    "v110": {"libver": ("v110", "v110"), "fs_strategy": "page", "fs_persist": True},
    "latest": {"libver": "latest", "userblock_size": 512},
}.items():
    with sample(version, **options) as file:
        write_types(file.create_group("types"))
        write_layouts(file.create_group("layouts"))
        write_filters(file.create_group("filters"))
        write_groups(file.create_group("groups"), 40)
        if version in ("earliest", "latest"):
            write_large_indexes(file.create_group("indexes"))

with sample("wide", libver="latest") as file:
    file.attrs["huge"], file.attrs["a"] = counts(30_000), 1
    for i in range(300):  # enough for indirect blocks within indirect blocks
        file.attrs[f"a{i}"] = counts(900)
with sample("old wide", libver="earliest") as file:
    for i in range(700):
        file.create_group(f"group {i}")

for size, version in itertools.product([4, 8], [h5py.h5f.LIBVER_EARLIEST, h5py.h5f.LIBVER_LATEST]):
    creation, access = h5py.h5p.create(h5py.h5p.FILE_CREATE), h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    creation.set_sizes(size, 4)
    access.set_libver_bounds(version, h5py.h5f.LIBVER_LATEST)
    name = f"narrow {size} {version}"
    with h5py.File(h5py.h5f.create(bytes(FOLDER / f"{name}.h5"), fcpl=creation, fapl=access)) as file:
        write_types(file.create_group("types"))
        write_groups(file.create_group("groups"), 20)
    with h5py.File(FOLDER / f"{name}.h5") as file:
        expect_values(FOLDER / f"{name}.h5", file)

for version in ["earliest", "latest"]:
    with sample(f"seed-{version}", libver=version) as file:
        write_groups(file.create_group("g"), 10)
        file["records"] = np.array([("é", (1, 2), True)], [("s", TEXT), ("v", ">f2", (2,)), ("b", "?")])
        file.create_dataset("a", data=counts(3, 4), chunks=(2, 3), compression="gzip", shuffle=True, fletcher32=True)
        file.create_dataset("b", data=counts(40), chunks=(4,), maxshape=(None,), scaleoffset=0, fillvalue=1)
        file.create_dataset("c", data=counts(3, 4), chunks=(2, 3), maxshape=(None, None))

with h5py.File(FOLDER / "refused.h5", "w") as file:
    file["elsewhere"], file["loop"] = h5py.ExternalLink("latest.h5", "/types/bool"), h5py.SoftLink("loop")
    file["cycle"], file["complex"], file["reference"] = file, [1j], file.ref
    file.create_dataset("external", (3,), "u1", external=[("raw.bin", 0, 3)])
    file.create_virtual_dataset("virtual", h5py.VirtualLayout((3,), "i4"))
    file.create_dataset("filter", (99,), "i4", compression=32008, allow_unknown_filter=True)
    file.create_dataset("giant", (10**6, 10**6), "f4", chunks=(1000, 1000))
expect_refusals(
    FOLDER / "refused.h5",
    {
        "absent": "absent: not found",
        "elsewhere": "link to another file",
        "loop": "form a loop",
        "cycle/" * 70: "nested more than 64 deep",
        "complex": "holds records, not numbers",
        "reference": "unsupported type",
        "external": "keeps its values elsewhere",
        "virtual": "keeps its values elsewhere",
        "filter": "filter 32008",
        "giant": "more than a file of this size can hold",
    },
)
